// What the end of a launch means for the program: the error that a GPU would give it, or a reason
// why it can't go on at all.
#pragma once

#include "runtime/core/runtime.h"

// Returns the error with which a GPU would end a launch that had this fault.
cudaError_t endings_gpu_error(const SimFault *fault);

// Returns why the program must be stopped after a launch, or an Error whose code is 0. `error` is
// the simulator's, if it gave the launch up. A deadlock that would be none on a GPU is refused, and
// taken out of the record's findings.
Error endings_reason_to_stop(const Runtime *runtime, const SimKernel *linked, LaunchRecord *record,
                             Error error);
