// Makes a capture, by compiling a program and running it in the simulator.
#pragma once

#include "capture/cache.h"

// A CaptureMaker. The caller frees the capture.
Capture *program_capture(const CaptureJob *job, Error *error);
