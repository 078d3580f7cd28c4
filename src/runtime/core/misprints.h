// Reports the formats of a kernel's printf that are valid C, but that a GPU prints as garbage.
#pragma once

#include "analysis/hazards/finding.h"
#include "sim/block.h"

// Adds a finding for each kind of misprint that is noted in a launch's output.
void misprints_report(const SimOutput *output, const SimKernel *linked, Findings *findings);
