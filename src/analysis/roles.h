// Finds the role that each operation of a kernel may play in synchronising by locks and flags.
#pragma once

#include "sim/kernel.h"

enum { IS_FLAG = 1, ACQUIRES = 2, RELEASES = 4, SPINS = 8 };

// Returns an array with a set of the role bits above for each operation. The caller frees it.
uint8_t *roles_find(const SimKernel *linked);

static inline bool roles_is_volatile(const SimOp *op) {
    return op->source->modifiers & PTX_MOD(VOLATILE);
}
