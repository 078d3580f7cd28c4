// The schedule that stepping shows: the whole block does a statement, a warp at a time, before any
// warp goes on. It is one of the orders that a GPU may take.
#pragma once

#include "sim/block.h"

// Zero is the start. With the block's own bytes, it is all the state there is.
typedef struct {
    PtxPlace place;
    bool is_under_way; // a statement is
    int warp;
    bool has_run, has_accessed, has_turned; // that warp, in this statement
    uint32_t resting;                       // warps that spin, until the others have had a turn
} Lockstep;

typedef struct {
    SimWarp *warp; // NULL if no thread can run
    const SimOp *op;
    SimLanes lanes;
    bool begins_statement;
} Turn;

// Each turn must be taken before the next is asked for. A barrier is passed here.
Turn lockstep_next(Lockstep *lockstep, SimBlock *block);
bool lockstep_take(Lockstep *lockstep, Turn turn); // false on a fault
