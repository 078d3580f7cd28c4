// Finds accesses to a local variable whose function has returned. Only the -G form keeps functions
// apart. The caller owns a Lifetimes, and frees it.
#pragma once

#include "analysis/hazards/finding.h"

typedef struct {
    const SimKernel *linked;
    // By the kernel's variable: the function that it ends with, or -1. NULL if none has one.
    int *owners;
    Findings findings;
} Lifetimes;

Lifetimes lifetimes_find(const SimKernel *linked);
void lifetimes_free(Lifetimes *lifetimes);

// Empties the findings, and returns the observer for a new run.
SimObserver lifetimes_observer(Lifetimes *lifetimes);
