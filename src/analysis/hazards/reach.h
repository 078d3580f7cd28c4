// Learns which threads of a block run each line that accesses shared or global memory. That decides
// where a barrier may go, and so the advice for a race. A Reaches is empty when zeroed, and its
// owner frees it.
#pragma once

#include "analysis/hazards/finding.h"

// What the blocks have done on one line, in one space.
typedef struct {
    const char *path;
    int line;
    PtxSpace space;
    unsigned reaches;  // a bit for the FindingReach of each block that ran it
    unsigned accesses; // a bit for each SimAccessKind
} LineReach;

typedef ARRAY(LineReach) Reaches;

// Empties the list for a new run, and returns the observer for that run.
SimObserver reach_observer(Reaches *reaches);

// Sets a race's `reach` and `is_between_updates`.
void reach_describe(const Reaches *reaches, Finding *race);
