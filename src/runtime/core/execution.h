// Carries out a valid launch as the configuration says: plainly, checked or captured.
#pragma once

#include "runtime/core/modules.h"
#include "runtime/core/streams.h"

typedef struct {
    UserKernel *kernel;
    Stream *stream;
    const uint8_t *params; // the arguments, laid out as the kernel reads them
    uint32_t shared_bytes; // of dynamic shared memory
    bool may_start_early;  // see LaunchConfiguration
    LaunchRecord *record;  // has the launch's number, kernel, shape and site, and gets the rest
} ValidLaunch;

// Runs the launch, sends its record, and leaves the error that a GPU would give pending. It stops
// the program if the launch can't be finished. The record's inspection then belongs to the kernel.
void execution_run(Runtime *runtime, ValidLaunch valid);
