// Where each element of a block's shared memory came from.
//
// A copy is known by its value: a thread stores what it has loaded from global memory, in the order
// in which it loaded. Zero fill is a zero for which it loaded nothing.
#pragma once

#include "sim/block.h"

typedef struct {
    enum { ORIGIN_NONE, ORIGIN_COPY, ORIGIN_ZERO_FILL, ORIGIN_COMPUTED, ORIGIN_STRAY } kind;
    uint32_t offset;
    const SimRegion *region; // of a copy: in global memory
} Origin;

enum { ORIGINS_UNIT = 2, ORIGINS_MOST_LOADS = 4 };

// What a thread has loaded from global memory and not yet stored, oldest first.
typedef struct {
    struct {
        const SimRegion *region;
        uint32_t offset, end;
    } loads[ORIGINS_MOST_LOADS];
    uint8_t count;
    bool has_read; // in this statement
    bool is_stray; // its last access was a load out of bounds
} PendingLoads;

// One allocation, with no pointers into itself. Zero is a block's start.
typedef struct {
    PendingLoads pending[SIM_MOST_BLOCK_THREADS]; // by thread
    // By the block's variable:
    bool is_computed[SIM_MOST_VARIABLES];
    const SimRegion *sources[SIM_MOST_VARIABLES]; // of its first copy
    Origin units[];
} SharedOrigins;

static inline size_t origins_size(const SimBlock *block) {
    return sizeof(SharedOrigins) + DIVIDE_UP(block->shared_bytes, ORIGINS_UNIT) * sizeof(Origin);
}

void origins_begin_statement(SharedOrigins *origins, const SimBlock *block);

// In an array that is ever given a computed value, a copy or a zero is only a coincidence.
void origins_set_computed(SharedOrigins *origins, const SimBlock *block, int variable);

// Just before the access takes effect.
void origins_note(SharedOrigins *origins, const SimAccess *access);

static inline Origin origins_at(const SharedOrigins *origins, const SimRegion *shared,
                                uint32_t offset) {
    return origins->units[(shared->offset + offset) / ORIGINS_UNIT];
}
