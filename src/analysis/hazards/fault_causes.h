// Works out what led to a bad access or a trap, from the code around it. Nothing here is owned.
#pragma once

#include "analysis/hazards/finding.h"

// Gives the finding of a bad access a cause and its details, if there is one to be found.
void fault_causes_of_access(Finding *finding, const SimFault *fault, const SimKernel *linked);

// Returns the cause of a trap or of a failed assert, which may be CAUSE_PLAIN.
FindingCause fault_causes_of_trap(const SimFault *fault, const SimKernel *linked);
