#include "sim/memory.h"

#include "base/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define FIRST_ADDRESS ((uint64_t)1 << 56)
enum { SPAN_BITS = 36 };

// Host-visible allocations have this margin on either side, so that an address a little out of
// bounds still identifies its array.
enum { HOST_MARGIN = 1 << 16, ALIGNMENT = 512 };

struct SimMemory {
    pthread_mutex_t lock;
    uint64_t capacity, used;
    int live;
    int next; // slots are taken in turn, so a freed address stays invalid for a long time
    int end;  // one past the highest slot that was ever taken
    ARRAY(SimRegion *) of_host; // the regions at host addresses, sorted by address
    SimRegion regions[SIM_MOST_ALLOCATIONS];
};

uint64_t sim_memory_available(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
}

SimMemory *sim_memory_open(uint64_t capacity) {
    SimMemory *memory = memory_alloc(1, sizeof *memory);
    pthread_mutex_init(&memory->lock, NULL);
    memory->capacity = capacity;
    return memory;
}

void sim_memory_close(SimMemory *memory) {
    for (const SimRegion *region = NULL; (region = sim_memory_next(memory, region));)
        sim_memory_free(memory, region->address);
    pthread_mutex_destroy(&memory->lock);
    free(memory->of_host.items);
    free(memory);
}

// How many of the host's regions start at or before an address.
static int count_before(const SimMemory *memory, uint64_t address) {
    int low = 0;
    int high = memory->of_host.count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (memory->of_host.items[middle]->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_room(const SimMemory *memory, uint64_t size, const char *name, Error *error) {
    if (size > SIM_LARGEST_ALLOCATION)
        return error_set(error, ERROR_NO_MEMORY,
                         "%s needs %s; the simulator's limit for one buffer is 4 GiB", name,
                         text_bytes(size).s);
    if (memory->live == SIM_MOST_ALLOCATIONS)
        return error_set(error, ERROR_NO_MEMORY, "the simulator's limit is %s buffers at once",
                         text_count(SIM_MOST_ALLOCATIONS).s);
    return size <= memory->capacity - memory->used ||
           error_set(error, ERROR_NO_MEMORY, "%s needs %s, and the simulator has %s left", name,
                     text_bytes(size).s, text_bytes(memory->capacity - memory->used).s);
}

// Stores a region in a slot and returns its address. A region whose address is 0 gets the device
// address of the next free slot.
static uint64_t add_region(SimMemory *memory, SimRegion region) {
    int slot = (int)((region.address - FIRST_ADDRESS) >> SPAN_BITS) % SIM_MOST_ALLOCATIONS;
    if (sim_is_host_address(region.address)) {
        while (memory->regions[memory->next].bytes)
            memory->next = (memory->next + 1) % SIM_MOST_ALLOCATIONS;
        slot = memory->next;
        memory->next = (memory->next + 1) % SIM_MOST_ALLOCATIONS;
    }
    if (!region.address) {
        region.address = FIRST_ADDRESS + ((2 * (uint64_t)slot + 1) << (SPAN_BITS - 1));
    } else if (sim_is_host_address(region.address)) {
        int at = count_before(memory, region.address);
        int after = memory->of_host.count - at;
        ARRAY_PUSH(&memory->of_host);
        memmove(memory->of_host.items + at + 1, memory->of_host.items + at,
                (size_t)after * sizeof(void *));
        memory->of_host.items[at] = &memory->regions[slot];
    }
    memory->regions[slot] = region;
    memory->end = MAX(memory->end, slot + 1);
    memory->used += region.size;
    memory->live++;
    return region.address;
}

static size_t margin_of(bool is_hosts) {
    return is_hosts ? HOST_MARGIN : sizeof(void *);
}

// Allocates a region's bytes, with margins. The pointer to free is stored at the start of the
// first.
static uint8_t *new_bytes(uint64_t size, bool is_hosts) {
    size_t margin = margin_of(is_hosts);
    uint8_t *start = calloc(MAX(size, 1) + 2 * margin + ALIGNMENT, 1);
    if (!start)
        return NULL;
    uint8_t *bytes = start + margin + ALIGNMENT - (uintptr_t)(start + margin) % ALIGNMENT;
    memcpy(bytes - margin, &start, sizeof start);
    return bytes;
}

static uint64_t allocate(SimMemory *memory, uint64_t size, const char *name, PtxSpace space,
                         bool is_hosts, Error *error) {
    pthread_mutex_lock(&memory->lock);
    bool fits = has_room(memory, size, name, error);
    uint8_t *bytes = fits ? new_bytes(size, is_hosts) : NULL;
    uint64_t address =
        bytes ? add_region(memory, (SimRegion){.name = name,
                                               .space = space,
                                               .address = is_hosts ? (uintptr_t)bytes : 0,
                                               .size = (uint32_t)size,
                                               .bytes = bytes})
              : 0;
    pthread_mutex_unlock(&memory->lock);
    if (fits && !bytes)
        error_set(error, ERROR_NO_MEMORY,
                  "%s needs %s, which is more memory than this computer will give", name,
                  text_bytes(size).s);
    return address;
}

uint64_t sim_memory_alloc(SimMemory *memory, uint64_t size, const char *name, Error *error) {
    return allocate(memory, size, name, PTX_SPACE_GLOBAL, false, error);
}

uint64_t sim_memory_alloc_constant(SimMemory *memory, uint64_t size, const char *name,
                                   Error *error) {
    return allocate(memory, size, name, PTX_SPACE_CONST, false, error);
}

uint64_t sim_memory_alloc_host(SimMemory *memory, uint64_t size, const char *name, Error *error) {
    return allocate(memory, size, name, PTX_SPACE_GLOBAL, true, error);
}

// A device address determines its slot, while a host address takes any free slot. So callers must
// place all device regions before any host region.
bool sim_memory_place(SimMemory *memory, SimRegion region, Error *error) {
    region.is_lent = true;
    return has_room(memory, region.size, region.name, error) && add_region(memory, region);
}

SimRegion *sim_memory_edit(SimMemory *memory, uint64_t address) {
    return &memory->regions[sim_memory_region(memory, address) - memory->regions];
}

void sim_memory_describe(SimMemory *memory, uint64_t address, PtxShape shape) {
    sim_memory_edit(memory, address)->shape = shape;
}

void sim_memory_rename(SimMemory *memory, uint64_t address, const char *name) {
    sim_memory_edit(memory, address)->name = name;
}

int sim_memory_slot(const SimMemory *memory, const SimRegion *region) {
    return (int)(region - memory->regions);
}

void sim_memory_free(SimMemory *memory, uint64_t address) {
    pthread_mutex_lock(&memory->lock);
    const SimRegion *region = sim_memory_region(memory, address);
    uint8_t *bytes = NULL;
    if (region && region->address == address) {
        if (!region->is_lent)
            memcpy(&bytes, region->bytes - margin_of(sim_is_host_address(address)), sizeof bytes);
        free(region->is_lent ? NULL : region->set.bits);
        if (sim_is_host_address(address)) {
            int after = count_before(memory, address);
            memmove(memory->of_host.items + after - 1, memory->of_host.items + after,
                    (size_t)(memory->of_host.count-- - after) * sizeof(void *));
        }
        memory->used -= region->size;
        memory->live--;
        memory->regions[region - memory->regions] = (SimRegion){0};
    }
    pthread_mutex_unlock(&memory->lock);
    free(bytes);
}

const SimRegion *sim_memory_next(const SimMemory *memory, const SimRegion *after) {
    for (const SimRegion *region = after ? after + 1 : memory->regions;
         region < memory->regions + memory->end; region++)
        if (region->bytes)
            return region;
    return NULL;
}

uint64_t sim_memory_used(const SimMemory *memory) {
    return memory->used;
}

// Finds the region that a host address is in or near. Memory that the host has lent at its own
// address has no margin, because the bytes beside it belong to something else.
static const SimRegion *host_region(const SimMemory *memory, uint64_t address) {
    int after = count_before(memory, address);
    for (int i = MAX(after - 1, 0); i <= after && i < memory->of_host.count; i++) {
        const SimRegion *region = memory->of_host.items[i];
        uint64_t margin =
            region->address == (uintptr_t)region->bytes && region->is_lent ? 0 : HOST_MARGIN;
        if (address - region->address + margin < MAX(region->size, 1) + 2 * margin)
            return region;
    }
    return NULL;
}

const SimRegion *sim_memory_region(const SimMemory *memory, uint64_t address) {
    uint64_t slot = (address - FIRST_ADDRESS) >> SPAN_BITS;
    if (slot >= SIM_MOST_ALLOCATIONS)
        return host_region(memory, address);
    return sim_is_host_address(memory->regions[slot].address) ? NULL : &memory->regions[slot];
}

void *sim_memory_bytes(const SimMemory *memory, uint64_t address, uint64_t size) {
    const SimRegion *region = sim_memory_region(memory, address);
    if (!region || size > region->size || address - region->address > region->size - size)
        return NULL;
    return region->bytes + (address - region->address);
}
