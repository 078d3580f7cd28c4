// Finds a NaN that one launch makes from an infinity that an earlier launch's overflow has stored.
#pragma once

#include "analysis/hazards/footprint.h"
#include "runtime/core/runtime.h"

// Follows a launch that has just run, and may add a finding to its inspection. Only a runtime that
// follows the host can.
void infinities_note_launch(const Runtime *runtime, const Footprint *footprint,
                            Inspection *inspection);
