// Works out how to show a captured launch's buffers, by watching a few of its blocks: their
// elements, the length of their rows, and which thread owns which cell.
#pragma once

#include "capture/capture.h"

// It fails if the spec's shapes don't fit.
bool infer_shapes(Capture *capture, Error *error);

// Holds "A=4x6,B=6x2" to its form alone.
bool shapes_check_syntax(const char *shapes, Error *error);
