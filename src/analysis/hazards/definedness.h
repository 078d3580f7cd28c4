// Follows values that nobody set through memory and registers, and finds where they are used.
//
// Such a value may be copied, computed with and thrown away. It is used when it decides a branch or
// an address, goes into an atomic or printf, or becomes a result in global memory.
#pragma once

#include "analysis/hazards/finding.h"

// Following such values is slow, and one mistake repeats in every block. So only the findings of
// the lowest block that has any are kept, and later blocks are not followed.
typedef struct {
    atomic_llong lowest_block; // that has findings, so far
    Findings findings;
} Definedness;

// Resets the checker for a new run, and returns the observer for that run. It keeps the regions'
// set bytes up to date. The caller frees the findings' items.
SimObserver definedness_observer(Definedness *definedness);

// Returns an observer that only keeps the regions' set bytes up to date.
SimObserver definedness_marker(void);
