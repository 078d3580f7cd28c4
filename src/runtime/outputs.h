// Tells warpglass of the copies between the host and the device, so that it can grade them.
#pragma once

#include "runtime/unwritten.h"

// Reports a copy that has been made, if the configuration asks for copies and the host is one end.
void outputs_report(Runtime *runtime, BufferRows to, BufferRows from, size_t width, size_t height);
