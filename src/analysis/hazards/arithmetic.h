// Finds the ints that overflow and the floats that are not finite, each at the line that made it.
// An Arithmetic is ready when zeroed, and its owner frees it.
#pragma once

#include "analysis/hazards/arithmetic_screen.h"
#include "analysis/hazards/finding.h"

typedef struct {
    ArithmeticScreen screen;
    ARRAY(int64_t) traced; // the blocks to trace
    bool checks_sums;      // each atomic add to an int is checked, in all blocks
    bool is_screened;      // the screen has had its say
    Findings findings;
} Arithmetic;

void arithmetic_free(Arithmetic *arithmetic);

// Has a block traced, whether or not the screen suspects it.
void arithmetic_suspect(Arithmetic *arithmetic, int64_t block);

// These return the two observers for a new run. Either may be one that is left out. The second must
// be told of a block's start after any other that traces, and may make the blocks run in order.
SimObserver arithmetic_screening(Arithmetic *arithmetic, const SimKernel *linked);
SimObserver arithmetic_tracing(Arithmetic *arithmetic, SimLaunch *launch);

// Whether the launch must run again, after a whole run that ended with `fault`.
bool arithmetic_need_rerun(Arithmetic *arithmetic, const SimFault *fault);
