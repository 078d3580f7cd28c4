// Finds races, by watching a launch. Two accesses race if one writes and neither happens before the
// other, whatever their order in this run.
#pragma once

#include "analysis/hazards/finding.h"
#include "analysis/hazards/roles.h"

typedef struct Races Races;

// Makes a search for one launch. Its kernel and `roles` must outlive it, and the caller closes it.
Races *races_open(const SimLaunch *launch, const Roles *roles);
void races_close(Races *races);

// Resets the search for a new run, and returns the observer for that run. Sets `launch->abandon`,
// and sets `launch->cores` to 1 if the blocks must run in order, as after a conflict between them.
SimObserver races_watch(Races *races, SimLaunch *launch);

// When a block faults, other cores may already have run later blocks. If so, this returns true, and
// the next run is in order.
bool races_note_overrun(Races *races, const SimFault *fault);

// Whether the launch must run again from its initial memory, after a run that ended with `fault`.
bool races_need_rerun(Races *races, const SimFault *fault);

// Adds the races to `findings`, after the last run. Returns false on ERROR_NO_MEMORY.
bool races_collect(Races *races, Findings *findings, Error *error);
