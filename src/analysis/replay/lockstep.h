// The schedule that stepping shows: the whole block does a statement, a warp at a time, before any
// warp goes on. Or else each warp runs ahead to its next barrier. A GPU may take either order.
#pragma once

#include "sim/block.h"

typedef enum { WARPS_TOGETHER, WARPS_APART } WarpOrder;

// The scheduler's state, which apart from `order` is zero at a block's start. A copy of this and of
// the block's bytes is enough to resume the schedule.
typedef struct {
    WarpOrder order;
    PtxPlace place;
    bool is_under_way; // a statement has begun
    int warp;
    bool has_run, has_accessed, has_turned; // what `warp` has done in this statement
    uint32_t resting;                       // spinning warps, skipped until the others have run
} Lockstep;

typedef struct {
    SimWarp *warp; // NULL if no thread can run
    const SimOp *op;
    SimLanes lanes;
    bool begins_statement;
} LockstepTick;

// lockstep_next chooses the warp and operation to run next, and releases a barrier if all threads
// have arrived. Each turn must be run by lockstep_take before the next is asked for.
LockstepTick lockstep_next(Lockstep *lockstep, SimBlock *block);
bool lockstep_take(Lockstep *lockstep, LockstepTick turn); // false on a fault
