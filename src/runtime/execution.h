// Runs a valid launch as the orders say: plainly, checked or captured.
#pragma once

#include "analysis/parameters.h"
#include "runtime/runtime.h"

// It sends the launch's record, and leaves a GPU's error pending. It stops the program at a limit.
void execution_run(Runtime *runtime, UserKernel *kernel, Handle *stream, LaunchRecord *record,
                   const uint8_t *params, uint32_t shared_bytes);
