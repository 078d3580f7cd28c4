// Finds races, bad accesses and misused barriers, by watching a launch in the simulator.
#pragma once

#include "analysis/finding.h"
#include "sim/block.h"

typedef struct Hazards Hazards;

// Makes a checker for one launch, whose linked kernel must outlive it. The caller closes it.
Hazards *hazards_open(const SimLaunch *launch);
void hazards_close(Hazards *hazards);

// Resets the checker for a new run, and returns the observer for that run. Sets `launch->abandon`,
// and sets `launch->cores` to 1 if the blocks must run in order, as after a conflict between them.
SimObserver hazards_watch(Hazards *hazards, SimLaunch *launch);

// Whether the last run was given up, so that the launch must run again from its initial memory.
bool hazards_need_rerun(Hazards *hazards, const SimFault *fault);

// Adds the run's findings to `findings`, with one for the fault that ended the run. Returns false
// if that fault is not a hazard, such as an unsupported instruction, or on ERROR_NO_MEMORY.
bool hazards_collect(Hazards *hazards, const SimFault *fault, Findings *findings, Error *error);
