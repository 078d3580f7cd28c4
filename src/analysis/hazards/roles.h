// Finds the *role* that each operation of a kernel may play in synchronising by locks and flags. A
// thread *releases* its earlier accesses by writing a flag, and another *acquires* them by reading
// it.
#pragma once

#include "sim/kernel.h"

enum {
    ROLE_ACQUIRES = 1,
    ROLE_RELEASES = 2,
    ROLE_SPINS = 4, // it is in a loop that polls memory and stores nothing
};

typedef struct {
    uint8_t *of_op; // by operation: a set of the roles above; the caller frees it
    bool signals;   // some thread acts on what an atomic or volatile access has read
    bool polls;     // some loop may wait for another thread
    // These are set only if the kernel signals.
    bool has_fence, has_block_fence;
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
