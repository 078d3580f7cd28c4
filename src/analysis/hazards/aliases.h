// Finds `extern __shared__` arrays that overwrite each other. They all start at the same address,
// which is a mistake only if a read through one name gets what was written through another, in
// place of what was written through its own.
#pragma once

#include "analysis/hazards/finding.h"

typedef struct {
    const char **names; // by operation: the array that its address comes from, or NULL
    Findings findings;
} Aliases;

// Finds the array behind each access. `names` is NULL if the kernel has fewer than two such arrays.
// The caller frees the result.
Aliases aliases_find(const SimKernel *linked);
void aliases_free(Aliases *aliases);

// Empties the findings for a new run, and returns the observer for that run. Its `self` is NULL if
// there is nothing to watch.
SimObserver aliases_observer(Aliases *aliases);
