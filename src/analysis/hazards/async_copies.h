// Finds uses of shared memory that an asynchronous copy (cp.async) may still be filling. The copy
// counts as a write from its start until its thread has waited for it, or the mbarrier that it is
// bound to has been seen to end that phase.
#pragma once

#include "analysis/hazards/finding.h"
#include "analysis/hazards/roles.h"

typedef struct {
    const Roles *roles;
    Findings findings; // the owner frees the items
} AsyncCopies;

// Empties the findings for a new run, and returns the observer for that run. Its `self` is NULL if
// the kernel has no such copies. `copies` must outlive the run.
SimObserver async_copies_observer(AsyncCopies *copies, const SimKernel *linked);
