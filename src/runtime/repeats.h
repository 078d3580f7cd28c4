// A timing loop launches one kernel again and again on the same inputs. Once a launch has been seen
// to leave all memory as it found it, the same launch on the same memory need not be run.
#pragma once

#include "runtime/runtime.h"

typedef struct {
    uint64_t launch, memory, inputs; // digests; that of memory is 0 if it was not worth taking
    bool is_known;                   // so the repeat's inspection is this launch's too
    bool is_checked; // it must run, but it reads what the last one did, and that had no findings
} RepeatTest;

RepeatTest repeats_test(const Repeat *repeat, const SimLaunch *launch, const Runtime *runtime);

// After the launch has run. It takes the inspection over.
void repeats_learn(Repeat *repeat, RepeatTest before, const SimLaunch *launch,
                   const Runtime *runtime, double seconds, Inspection *inspection);
