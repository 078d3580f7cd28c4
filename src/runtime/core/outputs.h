// Tells warpglass of the copies between the host and the device, so that it can grade them.
#pragma once

#include "runtime/core/buffers.h"

// Reports a copy that has been made, if the configuration asks for copies and just one of its ends
// is on the device.
void outputs_report(Runtime *runtime, BufferRows to, BufferRows from);
