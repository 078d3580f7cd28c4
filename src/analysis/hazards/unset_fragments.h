// Follows unset values through the tensor cores: into a fragment, through a product, and back to
// memory.
#pragma once

#include "analysis/hazards/unset_values.h"

// Follows one request of a WMMA load or store. Those of an instruction are numbered from 0.
void unset_fragments_follow_access(UnsetValues *values, const SimAccess *access, int request);

// Gives the result of a matrix product its taint, before it runs.
void unset_fragments_multiply(UnsetValues *values, const SimWarp *warp, const SimOp *op);
