// Joins all the checks of a launch, and tells causes from their consequences. The caller runs the
// launch, as many times as the checks need:
//
//     do {
//         restore memory, and run the launch with hazards_watch's observer;
//     } while (hazards_need_rerun(hazards, &fault));
//     hazards_collect(hazards, &fault, findings, error);
#pragma once

#include "analysis/hazards/finding.h"

typedef struct Hazards Hazards;

// Makes the checks for one launch, whose linked kernel must outlive them. `optimised` is that
// kernel's optimised form, and `is_whole` says that all blocks will run. The caller closes them.
Hazards *hazards_open(const SimLaunch *launch, const SimKernel *optimised, bool is_whole);
void hazards_close(Hazards *hazards);

// Has the arithmetic traced in the blocks where another form of the kernel had such findings.
void hazards_suspect_arithmetic(Hazards *hazards, const Findings *findings);

// Resets the checks for a new run, and returns the observer for that run. It changes the launch so
// that the checks can abandon it, and may confine it to one core.
SimObserver hazards_watch(Hazards *hazards, SimLaunch *launch);

// Whether the launch must run again from its initial memory, after a run that ended with `fault`.
bool hazards_need_rerun(Hazards *hazards, const SimFault *fault);

// Adds the run's findings to `findings`, with one for the fault that ended the run. Returns false
// if that fault is not a hazard, such as an unsupported instruction, or on ERROR_NO_MEMORY.
bool hazards_collect(Hazards *hazards, const SimFault *fault, Findings *findings, Error *error);
