// .ftz, .sat and the directed roundings, for any operation on floats.
#pragma once

#include "sim/kernel.h"

enum { SIM_MOST_ADJUSTED = 3 }; // inputs

// Runs the operation's plain step with the CPU rounding the same way, on inputs whose subnormals
// are flushed, and then flushes and saturates the result.
bool sim_step_adjusted(const SimOp *op, SimWarp *warp, SimLanes lanes);
