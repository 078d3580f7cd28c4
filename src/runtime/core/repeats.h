// A timing loop launches one kernel again and again on the same inputs. This finds the launches
// that need not be run again, or need not be checked again. A Repeat owns its inspection and
// footprint.
#pragma once

#include "analysis/hazards/footprint.h"
#include "runtime/core/runtime.h"

// Hashes of the state before a launch. One that was not worth taking is 0.
typedef struct {
    uint64_t launch; // its shape and arguments
    uint64_t memory; // every buffer
    uint64_t inputs; // the buffers that the kernel's last launch read
} LaunchDigests;

// What is remembered of a kernel's last launch. Zero stands for none.
typedef struct {
    LaunchDigests before;
    double seconds;  // that it took in the simulator
    bool is_settled; // it left all memory as it found it, and neither printed nor faulted
    Inspection inspection;
    Footprint *footprint; // may be NULL
} Repeat;

typedef struct {
    LaunchDigests digests;
    bool can_skip_run;    // it would change nothing, and its inspection would be the last one's
    bool can_skip_checks; // it must run, but it reads what the last one did, which had no findings
} RepeatTest;

// Compares a launch that is about to run with the kernel's last one.
RepeatTest repeats_test(const Repeat *last, const SimLaunch *launch, bool is_checked);

// Remembers a launch that has run, in place of the last one. `latest` has all but `is_settled`, and
// its inspection and footprint are taken over.
void repeats_learn(Repeat *last, Repeat latest, const SimLaunch *launch);

void repeats_free(Repeat *last);
