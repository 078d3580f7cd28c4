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

enum { LEDGER_UNIT = 2, LEDGER_MOST_LOADS = 4 };

// What a thread has loaded from global memory and not yet stored, oldest first.
typedef struct {
    struct {
        const SimRegion *region;
        uint32_t offset, end;
    } loads[LEDGER_MOST_LOADS];
    uint8_t count;
    bool has_read; // in this statement
    bool is_stray; // its last access was a load out of bounds
} Holding;

// One allocation, with no pointers into itself. Zero is a block's start.
typedef struct {
    Holding held[SIM_MOST_BLOCK_THREADS]; // by thread
    // By the block's variable:
    bool is_computed[SIM_MOST_VARIABLES];
    const SimRegion *sources[SIM_MOST_VARIABLES]; // of its first copy
    Origin units[];
} Ledger;

static inline size_t ledger_size(const SimBlock *block) {
    return sizeof(Ledger) + DIVIDE_UP(block->shared_bytes, LEDGER_UNIT) * sizeof(Origin);
}

void ledger_begin_statement(Ledger *ledger, const SimBlock *block);

// In an array that is ever given a computed value, a copy or a zero is only a coincidence.
void ledger_set_computed(Ledger *ledger, const SimBlock *block, int variable);

// Just before the access takes effect.
void ledger_note(Ledger *ledger, const SimAccess *access);

static inline Origin ledger_origin(const Ledger *ledger, const SimRegion *shared, uint32_t offset) {
    return ledger->units[(shared->offset + offset) / LEDGER_UNIT];
}
