// The last step in making a capture, after which it can be shown.
#pragma once

#include "programs/capture/capture.h"

// Links the kernel and infers the buffers' shapes, once the record and the PTX texts are there.
bool capture_finish(Capture *capture, Error *error);
