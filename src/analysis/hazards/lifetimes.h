// Finds accesses to a local variable whose function has returned, or whose scope has ended. Only
// the -G form shows those. The caller owns a Lifetimes, and frees it.
#pragma once

#include "analysis/hazards/finding.h"

// What a local variable ends with.
typedef struct {
    const PtxFunction *function; // NULL if it lasts as long as its thread
    const PtxLocal *scoped;      // the variable, if it ends before that function does
} Owner;

typedef struct {
    const SimKernel *linked;
    Owner *owners; // by the kernel's variable; NULL if none has one
    Findings findings;
} Lifetimes;

Lifetimes lifetimes_find(const SimKernel *linked);
void lifetimes_free(Lifetimes *lifetimes);

// Empties the findings, and returns the observer for a new run.
SimObserver lifetimes_observer(Lifetimes *lifetimes);
