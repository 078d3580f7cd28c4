// Sends warpglass the launches that are to be shown, each with the memory that it uses.
#pragma once

#include "analysis/observers.h"
#include "runtime/runtime.h"

typedef struct Capturing Capturing;

// Returns NULL if this launch will not be wanted. `is_repeat` says that it repeats an earlier one.
Capturing *capturing_open(Runtime *runtime, const UserKernel *kernel, int64_t number,
                          bool is_repeat);
void capturing_watch(Capturing *capturing, Observers *observers);

// Call this after the launch. It closes the capturing, and may end the program.
void capturing_send(Capturing *capturing, UserKernel *kernel, const SimLaunch *launch,
                    const LaunchRecord *record);
