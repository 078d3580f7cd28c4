// Moves a warp on through its kernel. Its block decides which warp has the next turn.
#pragma once

#include "sim/warp.h"

// Runs a warp until every lane has exited or waits, or its fuel is spent. Returns false on a fault.
bool sim_warp_run(SimWarp *warp);

// Runs one operation for the group that is next, and then any plain jumps and exits that the
// warp's lanes have come to. Returns false on a fault.
bool sim_warp_step(SimWarp *warp);

// Gives a warp the fuel for a new turn. sim_warp_run does so itself.
void sim_warp_refuel(SimWarp *warp);

// Returns the group that would run next, or NULL if none can.
SimGroup *sim_warp_next(SimWarp *warp);

// Moves the groups that wait at a barrier past it.
void sim_warp_pass_barrier(SimWarp *warp);

// Records a fault in the warp's block, for the first of `lanes`. Always returns false.
bool sim_warp_fault(SimWarp *warp, SimFaultKind kind, const SimOp *op, SimLanes lanes);
