// Warns of a launch whose grid stops short of data that the program then relies on. This is only
// for a runtime that checks.
#pragma once

#include "analysis/hazards/short_grid.h"
#include "runtime/core/modules.h"

// Looks beyond the grid of a launch that is about to run, unless enough of the kernel's launches
// have been looked at.
ShortGrid grids_probe(const Runtime *runtime, UserKernel *kernel, const SimLaunch *launch);

// Takes the launch that has then run. If the probe had witnesses, its footprint must have the very
// bytes that it used.
void grids_judge(Runtime *runtime, const ShortGrid *found, const UserKernel *kernel,
                 const LaunchRecord *record, const Footprint *footprint);
