// A *region* is one allocation. Every region has a *slot* in one fixed table, which never moves, so
// launches can look regions up without a lock. Each slot has a *span* of device addresses, so such
// an address gives its slot by a shift. A region that the host can use too keeps its host address,
// and is found by binary search.
#include "sim/memory.h"

#include "base/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SPAN_BITS = 36 };

// Host-visible allocations have this margin on either side, so that an address a little out of
// bounds still identifies its array.
enum { HOST_MARGIN = 1 << 16, ALIGNMENT = 512 };

struct SimMemory {
    pthread_mutex_t lock;
    uint64_t capacity, used;
    int live; // the number of regions
    int next; // slots are taken in turn, so a freed address stays invalid for a long time
    int end;  // one past the highest slot that was ever taken
    ARRAY(SimRegion *) of_host; // the regions at host addresses, sorted by address
    const SimRegion *heap;      // may be NULL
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
    for (int slot = 0; slot < memory->end; slot++)
        if (memory->regions[slot].bytes)
            sim_memory_free(memory, memory->regions[slot].address);
    pthread_mutex_destroy(&memory->lock);
    free(memory->of_host.items);
    free(memory);
}

// Returns how many of the host's regions start at or before an address.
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
        return error_set(error, ERROR_NO_MEMORY,
                         "%s cannot be made: the simulator's limit is %s buffers at once", name,
                         text_count(SIM_MOST_ALLOCATIONS).s);
    if (size > memory->capacity - memory->used)
        return error_set(error, ERROR_NO_MEMORY, "%s needs %s, and the simulator has %s left", name,
                         text_bytes(size).s, text_bytes(memory->capacity - memory->used).s);
    return true;
}

// Returns the slot whose span has an address. For any other address, the result is past the table.
static uint64_t slot_of_address(uint64_t address) {
    return (address - SIM_FIRST_DEVICE_ADDRESS) >> SPAN_BITS;
}

// Returns the middle of a slot's span.
static uint64_t address_of_slot(int slot) {
    uint64_t span = (uint64_t)1 << SPAN_BITS;
    return SIM_FIRST_DEVICE_ADDRESS + (uint64_t)slot * span + span / 2;
}

static int take_free_slot(SimMemory *memory) {
    int slot = memory->next;
    while (memory->regions[slot].bytes)
        slot = (slot + 1) % SIM_MOST_ALLOCATIONS;
    memory->next = (slot + 1) % SIM_MOST_ALLOCATIONS;
    return slot;
}

static void list_host_region(SimMemory *memory, SimRegion *region) {
    int at = count_before(memory, region->address);
    size_t later = (size_t)(memory->of_host.count - at);
    ARRAY_PUSH(&memory->of_host);
    memmove(memory->of_host.items + at + 1, memory->of_host.items + at, later * sizeof(void *));
    memory->of_host.items[at] = region;
}

static void unlist_host_region(SimMemory *memory, const SimRegion *region) {
    int after = count_before(memory, region->address);
    size_t later = (size_t)(memory->of_host.count - after);
    memmove(memory->of_host.items + after - 1, memory->of_host.items + after,
            later * sizeof(void *));
    memory->of_host.count--;
}

static void note_if_heap(SimMemory *memory, const SimRegion *region) {
    if (region->name && strcmp(region->name, SIM_HEAP_NAME) == 0)
        memory->heap = region;
}

// Stores a region in a slot and returns its address. A region whose address is 0 gets the device
// address of the next free slot.
static uint64_t add_region(SimMemory *memory, SimRegion region) {
    // The address 0 is no device address, so it counts as the host's here.
    int slot = sim_is_host_address(region.address)
                   ? take_free_slot(memory)
                   : (int)(slot_of_address(region.address) % SIM_MOST_ALLOCATIONS);
    if (!region.address)
        region.address = address_of_slot(slot);

    memory->regions[slot] = region;
    note_if_heap(memory, &memory->regions[slot]);
    if (sim_is_host_address(region.address))
        list_host_region(memory, &memory->regions[slot]);
    memory->end = MAX(memory->end, slot + 1);
    memory->used += region.size;
    memory->live++;
    return region.address;
}

static size_t margin_of(bool is_for_host) {
    return is_for_host ? HOST_MARGIN : sizeof(void *);
}

// Allocates a region's bytes, with a margin on either side, or returns NULL. The pointer that
// calloc gave is stored at the start of the first margin.
static uint8_t *new_bytes(uint64_t size, bool is_for_host) {
    size_t margin = margin_of(is_for_host);
    uint8_t *start = calloc(MAX(size, 1) + 2 * margin + ALIGNMENT, 1);
    if (!start)
        return NULL;

    uint8_t *bytes = start + margin + ALIGNMENT - (uintptr_t)(start + margin) % ALIGNMENT;
    memcpy(bytes - margin, &start, sizeof start);
    return bytes;
}

// Returns the pointer that calloc gave, for a region whose bytes came from new_bytes.
static void *pointer_to_free(const SimRegion *region) {
    void *start;
    memcpy(&start, region->bytes - margin_of(sim_is_host_address(region->address)), sizeof start);
    return start;
}

static uint64_t allocate_under_lock(SimMemory *memory, uint64_t size, const char *name,
                                    PtxSpace space, bool is_for_host, Error *error) {
    if (!has_room(memory, size, name, error))
        return 0;
    uint8_t *bytes = new_bytes(size, is_for_host);
    if (!bytes) {
        error_set(error, ERROR_NO_MEMORY,
                  "%s needs %s, which is more memory than this computer will give", name,
                  text_bytes(size).s);
        return 0;
    }

    SimRegion region = {
        .name = name,
        .space = space,
        .address = is_for_host ? (uintptr_t)bytes : 0,
        .size = (uint32_t)size,
        .bytes = bytes,
    };
    return add_region(memory, region);
}

static uint64_t allocate(SimMemory *memory, uint64_t size, const char *name, PtxSpace space,
                         bool is_for_host, Error *error) {
    pthread_mutex_lock(&memory->lock);
    uint64_t address = allocate_under_lock(memory, size, name, space, is_for_host, error);
    pthread_mutex_unlock(&memory->lock);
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
    if (!has_room(memory, region.size, region.name, error))
        return false;
    region.is_lent = true;
    add_region(memory, region);
    return true;
}

// Returns the region at an address, which must have one, without the `const`.
SimRegion *sim_memory_edit(SimMemory *memory, uint64_t address) {
    return &memory->regions[sim_memory_region(memory, address) - memory->regions];
}

void sim_memory_describe(SimMemory *memory, uint64_t address, PtxShape shape) {
    sim_memory_edit(memory, address)->shape = shape;
}

void sim_memory_rename(SimMemory *memory, uint64_t address, const char *name) {
    SimRegion *region = sim_memory_edit(memory, address);
    region->name = name;
    note_if_heap(memory, region);
}

const SimRegion *sim_memory_heap(const SimMemory *memory) {
    return memory->heap;
}

int sim_memory_slot(const SimMemory *memory, const SimRegion *region) {
    return (int)(region - memory->regions);
}

static void remove_region(SimMemory *memory, const SimRegion *region) {
    if (sim_is_host_address(region->address))
        unlist_host_region(memory, region);
    if (region == memory->heap)
        memory->heap = NULL;
    memory->used -= region->size;
    memory->live--;
    memory->regions[sim_memory_slot(memory, region)] = (SimRegion){0};
}

void sim_memory_free(SimMemory *memory, uint64_t address) {
    void *bytes = NULL; // freeing them may be slow, so it is done outside the lock
    pthread_mutex_lock(&memory->lock);
    const SimRegion *region = sim_memory_region(memory, address);
    if (region && region->address == address) {
        if (!region->is_lent) {
            bytes = pointer_to_free(region);
            free(region->set.bits);
        }
        remove_region(memory, region);
    }
    pthread_mutex_unlock(&memory->lock);
    free(bytes);
}

const SimRegion *sim_memory_next(const SimMemory *memory, const SimRegion *after) {
    int first = after ? sim_memory_slot(memory, after) + 1 : 0;
    for (int slot = first; slot < memory->end; slot++)
        if (memory->regions[slot].bytes)
            return &memory->regions[slot];
    return NULL;
}

uint64_t sim_memory_used(const SimMemory *memory) {
    return memory->used;
}

// Finds the region that a host address is in or near. Memory that the host has lent, through
// sim_memory_place, at its own address has no margin, because the bytes beside it belong to
// something else.
static const SimRegion *host_region(const SimMemory *memory, uint64_t address) {
    int after = count_before(memory, address);
    for (int i = MAX(after - 1, 0); i <= after && i < memory->of_host.count; i++) {
        const SimRegion *region = memory->of_host.items[i];
        bool is_lent_in_place = region->is_lent && region->address == (uintptr_t)region->bytes;
        uint64_t margin = is_lent_in_place ? 0 : HOST_MARGIN;
        if (address - region->address + margin < MAX(region->size, 1) + 2 * margin)
            return region;
    }
    return NULL;
}

const SimRegion *sim_memory_region(const SimMemory *memory, uint64_t address) {
    uint64_t slot = slot_of_address(address);
    if (slot >= SIM_MOST_ALLOCATIONS)
        return host_region(memory, address);
    // A slot that is empty, or that a host's region has taken, has nothing in its span.
    return sim_is_host_address(memory->regions[slot].address) ? NULL : &memory->regions[slot];
}

void *sim_memory_bytes(const SimMemory *memory, uint64_t address, uint64_t size) {
    const SimRegion *region = sim_memory_region(memory, address);
    if (!region || size > region->size || address - region->address > region->size - size)
        return NULL;
    return region->bytes + (address - region->address);
}
