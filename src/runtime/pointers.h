// What the runtime knows of the pointers that a kernel is given.
#pragma once

#include "runtime/runtime.h"

// A buffer goes by the name and type of the last parameter that pointed to it. `debug` may be NULL.
void pointers_name_buffers(Runtime *runtime, const SimKernel *debug, const uint8_t *params);

// Explains the bad accesses that went to a freed buffer, or to the host's stand-in for a variable.
void pointers_explain(Runtime *runtime, Findings *findings);
