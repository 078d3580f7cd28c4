// Gets a launch of any program that a command or a lesson may name.
#pragma once

#include "programs/capture/cache.h"

// Takes the launches of the built-in lessons' programs from their recordings. It compiles and runs
// any other program, as a case of an assignment if the spec asks for that. This is a CaptureMaker,
// so the caller frees the capture.
Capture *course_capture(const CaptureJob *job, Error *error);
