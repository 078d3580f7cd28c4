// Warns when a program copies elements to the host that nothing has written.
#pragma once

#include "runtime/core/buffers.h"

// Reports the gaps in some rows at the present call, if they have any. Their buffer must have a bit
// for each byte that is set.
void gaps_warn(const Runtime *runtime, BufferRows rows);
