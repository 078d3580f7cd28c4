// Shared origins: where each element of a block's shared memory came from. The caller allocates and
// owns the SharedOrigins, which takes origins_size bytes.
//
// A store counts as a copy if its value matches one that the thread has loaded from global memory,
// taking the loads in order. A stored zero for which the thread loaded nothing counts as zero fill.
#pragma once

#include "sim/block.h"

typedef struct {
    enum { ORIGIN_NONE, ORIGIN_COPY, ORIGIN_ZERO_FILL, ORIGIN_COMPUTED, ORIGIN_STRAY } kind;
    uint32_t offset;
    const SimRegion *region; // for a copy, the array in global memory that it came from
    int barriers;            // how many the block had passed when the element was written
} Origin;

enum { ORIGINS_UNIT = 2, ORIGINS_MOST_LOADS = 4 };

// What a thread has loaded from global memory and not yet stored, oldest first.
typedef struct {
    struct {
        const SimRegion *region;
        uint32_t offset, end;
    } loads[ORIGINS_MOST_LOADS];
    uint8_t count;
    bool has_read; // the thread's last access in this statement was a load
    bool is_stray; // its last access was a load out of bounds
} PendingLoads;

// The origins for one block, all zero at the block's start. It is one allocation with no pointers
// into itself, so a snapshot can copy it.
typedef struct {
    int barriers;
    PendingLoads pending[SIM_MOST_BLOCK_THREADS]; // by thread
    // These two are indexed like the block's variables.
    bool is_computed[SIM_MOST_VARIABLES];
    const SimRegion *sources[SIM_MOST_VARIABLES]; // the source array of the first copy into it
    Origin units[];
} SharedOrigins;

static inline size_t origins_size(const SimBlock *block) {
    return sizeof(SharedOrigins) + DIVIDE_UP(block->shared_bytes, ORIGINS_UNIT) * sizeof(Origin);
}

void origins_begin_statement(SharedOrigins *origins, const SimBlock *block);

// Records that all of a shared array is computed. If an array is ever given a computed value, then
// a store that looks like a copy or zero fill is only a coincidence.
void origins_set_computed(SharedOrigins *origins, const SimBlock *block, int variable);

// Updates the origins for an access. Call it just before the access takes effect.
void origins_note(SharedOrigins *origins, const SimAccess *access);

static inline Origin origins_at(const SharedOrigins *origins, const SimRegion *shared,
                                uint32_t offset) {
    return origins->units[(shared->offset + offset) / ORIGINS_UNIT];
}
