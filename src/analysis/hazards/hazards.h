// Joins all the checks of a launch, and tells causes from their consequences.
#pragma once

#include "analysis/hazards/finding.h"
#include "analysis/observers.h"

typedef struct Hazards Hazards;

// Makes a checker for one launch, whose linked kernel must outlive it. `optimised` is that kernel's
// optimised form, and `is_whole` says that all blocks will run. The caller closes the checker.
Hazards *hazards_open(const SimLaunch *launch, const SimKernel *optimised, bool is_whole);
void hazards_close(Hazards *hazards);

// Resets the checker for a new run, and adds the observers for that run. It may change the launch,
// as races_watch does.
void hazards_watch(Hazards *hazards, SimLaunch *launch, Observers *observers);

// Whether the launch must run again from its initial memory, after the run that ended so.
bool hazards_need_rerun(Hazards *hazards, const SimFault *fault);

// Adds the run's findings to `findings`, with one for the fault that ended the run. Returns false
// if that fault is not a hazard, such as an unsupported instruction, or on ERROR_NO_MEMORY.
bool hazards_collect(Hazards *hazards, const SimFault *fault, Findings *findings, Error *error);
