// Rewords the findings of a kernel that Thrust or CUB has launched, for the user who made the call.
#pragma once

#include "analysis/hazards/finding.h"

// Whether a kernel is defined in a library's header.
bool library_kernels_include(const SimKernel *linked);

// Leaves one finding of each kind inside the library. It does nothing for a kernel of the user's.
void library_kernels_reword(const SimKernel *linked, Findings *findings);
