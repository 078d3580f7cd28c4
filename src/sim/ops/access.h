// The steps that pass parameters: see SimSignatures.
#pragma once

#include "sim/ops/lanes.h"

bool FOR_CODE(sim_load_kernel_param)(const SimOp *op, SimWarp *warp, SimLanes lanes);
bool FOR_CODE(sim_load_call_param)(const SimOp *op, SimWarp *warp, SimLanes lanes);
bool FOR_CODE(sim_store_call_param)(const SimOp *op, SimWarp *warp, SimLanes lanes);
bool FOR_CODE(sim_copy_call_param)(const SimOp *op, SimWarp *warp, SimLanes lanes);
