// Finds the *role* that each operation of a kernel may play in synchronising by locks and flags. A
// thread *releases* its earlier accesses by writing a flag, and another *acquires* them by reading
// it.
#pragma once

#include "sim/kernel.h"

enum {
    ROLE_ACQUIRES = 1,
    ROLE_RELEASES = 2,
    ROLE_SPINS = 4,        // it is in a loop that polls memory and stores nothing
    ROLE_LOOKS_BACK = 8,   // it may wait for a word, and then computes with it: see signals.c
    ROLE_COPIES_BULK = 16, // it is part of a cp.async.bulk
    ROLE_IN_BARRIER = 32,  // it is libcu++'s own code for a cuda::barrier that is no mbarrier
};

typedef struct {
    uint8_t *of_op; // by operation: a set of the roles above; the caller frees it
    bool signals;   // some thread acts on what an atomic or volatile access has read
    bool polls;     // some loop may wait for another thread
    bool copies_bulk;
    bool syncs_in_groups; // it has a __syncwarp or a fence, which may order only some threads
    // These are set only if the kernel signals.
    bool has_fence, has_block_fence, looks_back;
} Roles;

// `optimised` is the optimised form of `linked`, or the same kernel. Only in that form is it plain
// whether an atomic's result is used.
Roles roles_find(const SimKernel *linked, const SimKernel *optimised);

// PTX calls an access strong if it is atomic, volatile or has a memory order.
static inline bool roles_is_strong(const SimOp *op) {
    return op->access == SIM_ATOMIC || (op->access && op->source->modifiers & PTX_MOD(VOLATILE));
}

// Whether an operation is a fence, or an access whose memory order includes one.
static inline bool roles_is_fence(const SimOp *op) {
    return op->source->opcode == PTX_MEMBAR || op->source->opcode == PTX_FENCE ||
           op->source->order >= PTX_RELEASE;
}

static inline bool roles_is_mbarrier_init(const SimOp *op) {
    return op->source->expanded_from == PTX_MBARRIER && op->access == SIM_STORE;
}

// Whether an operation arrives at an mbarrier, or tests it. So does the end of a copy that is bound
// to one.
static inline bool roles_is_mbarrier_use(const SimOp *op) {
    PtxOpcode expanded_from = op->source->expanded_from;
    return (expanded_from == PTX_MBARRIER || expanded_from == PTX_CP) && roles_is_strong(op);
}
