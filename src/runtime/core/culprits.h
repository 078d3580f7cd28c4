// Traces a kernel's finding back to the host's call that is at fault: the one that made a buffer
// too small, or that filled only a part of it. Only a runtime that follows the host can.
#pragma once

#include "runtime/core/runtime.h"

// Gives the findings of a launch that has just run their culprits, and the advice that goes with
// them. It drops those whose culprit has a finding of its own.
void culprits_name(const Runtime *runtime, const SimLaunch *launch, Findings *findings);
