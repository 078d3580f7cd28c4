// Recognises a matrix product by where its values come from, so that its matrices can be lined up.
#pragma once

#include "programs/capture/capture.h"

// Sets the capture's `product` if its launch is one. Call it once the buffers' shapes are known.
// It fails only if the launch's memory cannot be set up.
bool product_find(Capture *capture, Error *error);
