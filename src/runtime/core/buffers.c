// The last few freed buffers are kept in a ring, so that a use after free can name the buffer and
// the line that freed it. Each buffer's *history* is kept in an array with a place for each of the
// simulator's slots, since a buffer keeps its slot for as long as it lives.
#include "runtime/core/buffers.h"

#include "runtime/core/mempools.h"

#include <stdlib.h>

enum { KEPT_FREED_BUFFERS = 256 };

struct Buffers {
    FreedBuffer freed[KEPT_FREED_BUFFERS];
    uint64_t freed_count; // in the whole run
    BufferHistory *histories;
    PoolState pool_states[SIM_MOST_ALLOCATIONS];
};

Buffers *buffers_open(bool keeps_histories) {
    Buffers *buffers = memory_alloc(1, sizeof *buffers);
    if (keeps_histories)
        buffers->histories = memory_alloc(SIM_MOST_ALLOCATIONS, sizeof(BufferHistory));
    return buffers;
}

void buffers_close(Buffers *buffers) {
    free(buffers->histories);
    free(buffers);
}

// Returns the buffer that an address is inside, or NULL. The simulator also finds one that the
// address is only near. An address below the start wraps round, and so fails the comparison too.
const SimRegion *buffers_at(const Runtime *runtime, uint64_t address) {
    const SimRegion *near = sim_memory_region(runtime->memory, address);
    bool is_inside = near && address - near->address < MAX(near->size, 1);
    return is_inside ? near : NULL;
}

BufferRows buffers_rows_at(const Runtime *runtime, uint64_t start, uint64_t pitch, uint64_t width,
                           uint64_t height) {
    const SimRegion *region = buffers_at(runtime, start);
    return (BufferRows){
        .region = region,
        .offset = region ? start - region->address : 0,
        .pitch = pitch,
        .width = width,
        .height = height,
    };
}

BufferHistory *buffers_history(const Runtime *runtime, const SimRegion *region) {
    return &runtime->buffers->histories[sim_memory_slot(runtime->memory, region)];
}

PoolState *buffers_pool_state(const Runtime *runtime, const SimRegion *region) {
    return &runtime->buffers->pool_states[sim_memory_slot(runtime->memory, region)];
}

void buffers_free(Runtime *runtime, const SimRegion *region) {
    Buffers *buffers = runtime->buffers;
    FreedBuffer freed = {.region = *region, .site = runtime_identify_call(runtime)};
    buffers->freed[buffers->freed_count % KEPT_FREED_BUFFERS] = freed;
    buffers->freed_count++;

    if (buffer_kind(region) == BUFFER_DEVICE && buffer_detail(region))
        mempools_drop_use(runtime->mempools, buffer_detail(region), region->size);
    sim_memory_free(runtime->memory, region->address);
}

FreedBuffer *buffers_freed_at(const Runtime *runtime, uint64_t address) {
    Buffers *buffers = runtime->buffers;
    uint64_t kept = MIN(buffers->freed_count, (uint64_t)KEPT_FREED_BUFFERS);
    for (uint64_t age = 1; age <= kept; age++) {
        FreedBuffer *freed = &buffers->freed[(buffers->freed_count - age) % KEPT_FREED_BUFFERS];
        if (address - freed->region.address < freed->region.size)
            return freed;
    }
    return NULL;
}
