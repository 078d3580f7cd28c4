// Makes a capture of a launch, by compiling its program and running that in the simulator.
#pragma once

#include "programs/capture/cache.h"
#include "programs/toolchain/run.h"

// Builds the job's program and captures its launch. This is a CaptureMaker: it returns NULL after
// a failure, and the caller frees the capture.
Capture *program_capture(const CaptureJob *job, Error *error);

// Does the same for a program that is already built. The capture gets a copy of `expected`.
Capture *program_capture_built(const CaptureJob *job, const RunJob *run, const Expected *expected,
                               Error *error);

// Returns the file to give as standard input to a program that may be run several times. Each run
// must read the same, so that is our own input if it is a regular file, and otherwise nothing.
const char *program_repeatable_input(void);

// Moves the launches that a run has captured into a cache. One that cannot be shown is left out.
void program_take_captures(const ProgramSpec *spec, const Build *build, const Expected *expected,
                           RunSummary *summary, CaptureCache *captures);
