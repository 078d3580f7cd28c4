#include "sim/memory.h"

#include "base/text.h"

#include <pthread.h>
#include <stdlib.h>

#define FIRST_ADDRESS ((uint64_t)1 << 56)
enum { SPAN_BITS = 36 };

struct SimMemory {
    pthread_mutex_t lock;
    uint64_t capacity, used;
    int live;
    int next; // slots are taken in turn, so a freed address stays invalid for a long time
    SimRegion regions[SIM_MOST_ALLOCATIONS];
};

SimMemory *sim_memory_open(uint64_t capacity) {
    SimMemory *memory = memory_alloc(1, sizeof *memory);
    pthread_mutex_init(&memory->lock, NULL);
    memory->capacity = capacity;
    return memory;
}

void sim_memory_close(SimMemory *memory) {
    for (int i = 0; i < SIM_MOST_ALLOCATIONS && memory->live > 0; i++)
        sim_memory_free(memory, memory->regions[i].address);
    pthread_mutex_destroy(&memory->lock);
    free(memory);
}

static uint64_t add_region(SimMemory *memory, uint64_t size, const char *name, Error *error) {
    if (size > SIM_LARGEST_ALLOCATION)
        return error_set(error, ERROR_NO_MEMORY,
                         "%s needs %s; the simulator's limit for one buffer is 4 GiB", name,
                         text_bytes(size).s);
    if (memory->live == SIM_MOST_ALLOCATIONS)
        return error_set(error, ERROR_NO_MEMORY, "the simulator's limit is %s buffers at once",
                         text_count(SIM_MOST_ALLOCATIONS).s);
    if (size > memory->capacity - memory->used)
        return error_set(error, ERROR_NO_MEMORY, "%s needs %s, and the simulator has %s left", name,
                         text_bytes(size).s, text_bytes(memory->capacity - memory->used).s);
    uint8_t *bytes = calloc(MAX(size, 1), 1);
    if (!bytes)
        return error_set(error, ERROR_NO_MEMORY,
                         "%s needs %s, which is more memory than this computer will give", name,
                         text_bytes(size).s);
    while (memory->regions[memory->next].bytes)
        memory->next = (memory->next + 1) % SIM_MOST_ALLOCATIONS;
    uint64_t address = FIRST_ADDRESS + ((2 * (uint64_t)memory->next + 1) << (SPAN_BITS - 1));
    memory->regions[memory->next] =
        (SimRegion){name, PTX_SPACE_GLOBAL, address, (uint32_t)size, .bytes = bytes};
    memory->next = (memory->next + 1) % SIM_MOST_ALLOCATIONS;
    memory->used += size;
    memory->live++;
    return address;
}

uint64_t sim_memory_alloc(SimMemory *memory, uint64_t size, const char *name, Error *error) {
    pthread_mutex_lock(&memory->lock);
    uint64_t address = add_region(memory, size, name, error);
    pthread_mutex_unlock(&memory->lock);
    return address;
}

uint64_t sim_memory_alloc_constant(SimMemory *memory, uint64_t size, const char *name,
                                   Error *error) {
    uint64_t address = sim_memory_alloc(memory, size, name, error);
    if (address)
        memory->regions[sim_memory_region(memory, address) - memory->regions].space =
            PTX_SPACE_CONST;
    return address;
}

void sim_memory_describe(SimMemory *memory, uint64_t address, PtxShape shape) {
    memory->regions[sim_memory_region(memory, address) - memory->regions].shape = shape;
}

void sim_memory_free(SimMemory *memory, uint64_t address) {
    pthread_mutex_lock(&memory->lock);
    const SimRegion *region = sim_memory_region(memory, address);
    uint8_t *bytes = NULL;
    if (region && region->address == address) {
        bytes = region->bytes;
        memory->used -= region->size;
        memory->live--;
        memory->regions[region - memory->regions] = (SimRegion){0};
    }
    pthread_mutex_unlock(&memory->lock);
    free(bytes);
}

const SimRegion *sim_memory_region(const SimMemory *memory, uint64_t address) {
    uint64_t slot = (address - FIRST_ADDRESS) >> SPAN_BITS;
    return slot < SIM_MOST_ALLOCATIONS && memory->regions[slot].bytes ? &memory->regions[slot]
                                                                      : NULL;
}

void *sim_memory_bytes(const SimMemory *memory, uint64_t address, uint64_t size) {
    const SimRegion *region = sim_memory_region(memory, address);
    if (!region || size > region->size || address - region->address > region->size - size)
        return NULL;
    return region->bytes + (address - region->address);
}
