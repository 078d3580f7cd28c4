// What the runtime can tell of the pointers that a kernel is given.
#pragma once

#include "runtime/core/runtime.h"

// Gives each buffer in a launch's arguments the name and type of the parameter that points to it.
// Only the -G form knows those, so this does nothing if `debug` is NULL.
void pointers_name_buffers(const Runtime *runtime, const SimKernel *debug, const uint8_t *params);

// Explains a launch's bad accesses that went to a freed buffer, or to the host's shadow of a
// __device__ variable.
void pointers_explain(const Runtime *runtime, Findings *findings);
