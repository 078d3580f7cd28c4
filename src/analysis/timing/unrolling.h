// nvcc unrolls a loop four times in PTX, and ptxas unrolls a small one four times more. That saves
// most of the loop's own instructions, and lets the loads of several iterations overlap.
#pragma once

#include "analysis/timing/costs.h"

// Finds such loops, and changes the costs of their operations. `issue_seconds` is the time of one
// issue slot.
void unrolling_apply(const SimKernel *linked, OpCost *costs, double issue_seconds);
