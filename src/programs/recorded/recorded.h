// The launches of the built-in lessons' programs. They are recorded when warpglass is built, so
// those lessons need no compiler.
#pragma once

#include "programs/capture/stored.h"

// Whether a program is one of them. `built-in/NAME.cu` stands for assets/lessons/NAME.cu.
bool recorded_has(const ProgramArgs *args);

// Adds them all to an archive, which then points into the program's own data.
void recorded_add_all(Archive *archive);

// A CaptureMaker for those programs.
Capture *recorded_capture(const CaptureJob *job, Error *error);
