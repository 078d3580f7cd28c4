// Sends warpglass a capture of each launch that is to be shown: the launch with the memory that it
// uses, from before and after. This has nothing to do with the capture of a stream into a graph.
#pragma once

#include "analysis/observers.h"
#include "runtime/core/modules.h"

typedef struct Capturing Capturing;

// Call this before the launch with that number. It returns NULL if the launch will not be wanted.
// `is_repeat` says that the launch would only repeat the kernel's last one.
Capturing *capturing_open(Runtime *runtime, const UserKernel *kernel, int64_t number,
                          bool is_repeat);

// Adds the observers that must watch the launch.
void capturing_watch(Capturing *capturing, Observers *observers);

// Call this after the launch. It frees the Capturing. It ends the program if the configuration asks
// for that, or if the one launch that was asked for is too large.
void capturing_finish(Capturing *capturing, UserKernel *kernel, const SimLaunch *launch,
                      const LaunchRecord *record);
