// The launches of the built-in lessons' programs. They are recorded when warpglass is built, so
// those lessons need no compiler. Their bytes are part of the program, and are never freed.
#pragma once

#include "programs/capture/stored.h"

// Says whether a program is one of those. `built-in/NAME.cu` stands for assets/lessons/NAME.cu.
bool recorded_has(const ProgramArgs *args);

// Adds the files of all the recordings to a bundle, without copying their bytes.
void recorded_add_all(Bundle *bundle);

// Finds a launch of such a program. This is a CaptureMaker, so the caller frees the capture.
Capture *recorded_capture(const CaptureJob *job, Error *error);
