// Makes a capture, by compiling a program and running it in the simulator.
#pragma once

#include "programs/capture/cache.h"
#include "programs/toolchain/run.h"

// A CaptureMaker. The caller frees the capture.
Capture *program_capture(const CaptureJob *job, Error *error);

// Does the same for a program that is already built. The capture gets a copy of `expected`.
Capture *program_capture_built(const CaptureJob *job, const RunJob *run, const Expected *expected,
                               Error *error);

// The file to give as standard input to a program that may be run several times.
const char *program_repeatable_input(void);

// Moves the launches that a run has captured into a cache. One that cannot be shown is left out.
void program_take_captures(const ProgramSpec *spec, const Build *build, const Expected *expected,
                           RunSummary *summary, CaptureCache *captures);
