// Makes a capture, by compiling a program and running it in the simulator.
#pragma once

#include "capture/cache.h"
#include "program/summary.h"

// A CaptureMaker. The caller frees the capture.
Capture *program_capture(const CaptureJob *job, Error *error);

// The file to give as standard input to a program that may be run several times.
const char *program_repeatable_input(void);

// Moves the launches that a run has captured into a cache. One that cannot be shown is left out.
void program_take_captures(const ProgramSpec *spec, const Build *build, const Expected *expected,
                           RunSummary *summary, CaptureCache *captures);
