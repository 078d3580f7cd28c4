// Finds threads that have gone round a barrier, and carried on with the code after it. The caller
// closes a Bypasses, and uses it for one block at a time.
#pragma once

#include "sim/block.h"

typedef struct Bypasses Bypasses;

typedef struct {
    const SimOp *branch; // by which the thread went round; NULL if none did
    int thread;
} Bypass;

// Returns NULL if the kernel has no barrier, or is not in its -G form.
Bypasses *bypasses_open(const SimBlock *block);

// `bypasses` may be NULL.
void bypasses_close(Bypasses *bypasses);

void bypasses_begin_block(Bypasses *bypasses);

// Notes that some lanes have come to a conditional jump.
void bypasses_note_branch(Bypasses *bypasses, const SimWarp *warp, const SimOp *op, SimLanes lanes);

// Looks among the threads that have ended for one that bypassed the barrier at which `waiter`
// waits.
Bypass bypasses_find(Bypasses *bypasses, const SimBlock *block, int waiter, const SimOp *barrier);
