// Works out how to show a captured launch's buffers, by watching a few of its blocks: their
// elements, the length of their rows, and which thread owns which cell.
#pragma once

#include "programs/capture/capture.h"

// Fills in the capture's buffers. Fails if a shape given with --shape is larger than its buffer.
bool infer_shapes(Capture *capture, Error *error);
