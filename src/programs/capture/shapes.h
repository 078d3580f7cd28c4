// Works out how to show a captured launch's buffers: which of them to show, their elements, the
// length of their rows, and which thread owns which cell. The results are kept in the Capture.
#pragma once

#include "programs/capture/capture.h"

// Fills in the capture's buffers. Fails if a shape given with --shape does not fit its buffer.
bool infer_shapes(Capture *capture, Error *error);
