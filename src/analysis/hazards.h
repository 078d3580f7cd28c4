// Finds races, bad accesses and misused barriers, by watching a launch in the simulator.
#pragma once

#include "analysis/finding.h"
#include "sim/block.h"

typedef struct Hazards Hazards;

// For one launch, which must outlive it. The caller closes it.
Hazards *hazards_open(const SimLaunch *launch);
void hazards_close(Hazards *hazards);

// Starts a run afresh. Sets the launch's `abandon`, and after a conflict between blocks its
// `cores`.
SimObserver hazards_watch(Hazards *hazards, SimLaunch *launch);

// Whether the run was given up, and must be done again from the starting memory.
bool hazards_need_rerun(Hazards *hazards, const SimFault *fault);

// Adds the run's findings, and the fault that ended it. False if that is no hazard, or on
// ERROR_NO_MEMORY.
bool hazards_collect(Hazards *hazards, const SimFault *fault, Findings *findings, Error *error);
