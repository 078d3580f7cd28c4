// Lets several observers watch one launch.
#pragma once

#include "sim/launch.h"

enum { MOST_OBSERVERS = 14 };

// A list of observers, which is empty when zeroed. They are called in the order of adding.
typedef struct {
    SimObserver list[MOST_OBSERVERS];
    int count;
} Observers;

// Runs some blocks of a launch, watched by its own observer and then by `count` more. This is the
// usual way to watch a launch.
SimFault observers_run(const SimLaunch *launch, SimBlocks blocks, const SimObserver *more,
                       int count);

// Adds a copy of an observer. Does nothing if `observer` or its `self` is NULL.
void observers_add(Observers *observers, const SimObserver *observer);

// Returns one observer that calls all those in the list, except any whose `open` has returned NULL.
// `observers` must outlive the launch.
SimObserver observers_join(Observers *observers);
