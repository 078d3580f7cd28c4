// Recognises a matrix product by where its values come from, so that its matrices can be lined up.
#pragma once

#include "programs/capture/capture.h"

// Sets the capture's `product`, once its shapes are known.
bool product_find(Capture *capture, Error *error);
