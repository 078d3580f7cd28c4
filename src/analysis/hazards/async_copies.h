// Finds uses of shared memory that an asynchronous copy (cp.async) may still be filling. The copy
// counts as a write from its start until its thread has waited for it.
#pragma once

#include "analysis/hazards/finding.h"
#include "analysis/hazards/roles.h"

typedef struct {
    const Roles *roles;
    Findings findings; // the owner frees the items
} AsyncCopies;

// The observer does nothing for a kernel with no such copies. `copies` must outlive the launch.
SimObserver async_copies_observer(AsyncCopies *copies, const SimKernel *linked);
