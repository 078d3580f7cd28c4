// Sends a launch that the window is to show, with the memory that it uses.
#pragma once

#include "analysis/observers.h"
#include "runtime/runtime.h"

typedef struct Capturing Capturing;

// NULL unless the orders ask for that launch.
Capturing *capturing_open(Runtime *runtime, int64_t number);
void capturing_watch(Capturing *capturing, Observers *observers);

// After the launch. It closes the capturing, and may end the program.
void capturing_send(Capturing *capturing, const UserKernel *kernel, const SimLaunch *launch,
                    const LaunchRecord *record);
