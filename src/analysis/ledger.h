// Where each word of a block's shared memory came from.
#pragma once

#include "sim/block.h"

typedef struct {
    enum { ORIGIN_NONE, ORIGIN_COPY, ORIGIN_ZERO_FILL, ORIGIN_COMPUTED, ORIGIN_STRAY } kind;
    uint32_t offset;
    const SimRegion *region; // of a copy: in global memory
} Origin;

// One allocation, with no pointers into itself. Zero is a block's start.
typedef struct {
    Origin held[SIM_MOST_BLOCK_THREADS];  // by thread: what it has loaded and not yet stored
    bool is_computed[SIM_MOST_VARIABLES]; // by the block's variable
    Origin words[];
} Ledger;

static inline size_t ledger_size(const SimBlock *block) {
    return sizeof(Ledger) + DIVIDE_UP(block->shared_bytes, 4U) * sizeof(Origin);
}

void ledger_begin_statement(Ledger *ledger, const SimBlock *block);

// In an array that is ever given a computed value, a copy or a zero is only a coincidence.
void ledger_set_computed(Ledger *ledger, const SimBlock *block, int variable);

void ledger_note(Ledger *ledger, const SimAccess *access);

// Before the store is noted.
Origin ledger_origin_of_store(const Ledger *ledger, const SimAccess *access, int lane);

static inline Origin ledger_origin(const Ledger *ledger, const SimRegion *shared, uint32_t offset) {
    return ledger->words[(shared->offset + offset) / 4];
}
