// Lets several observers watch one launch. They are told of each event in the order in which they
// were given. One whose `self` is NULL is left out, and so is one whose `open` returns NULL.
#pragma once

#include "sim/launch.h"

enum { MOST_OBSERVERS = 22 };

// Runs some blocks of a launch, watched by its own observer and then by `count` more. This is the
// usual way to watch a launch.
SimFault observers_run(const SimLaunch *launch, SimBlocks blocks, const SimObserver *more,
                       int count);

// A list of observers, for a caller that hands them on and does not run the launch itself. It is
// empty when zeroed.
typedef struct {
    SimObserver list[MOST_OBSERVERS];
    int count;
} Observers;

// Adds a copy of an observer, which may be NULL. If it is a joined one, its members are added.
void observers_add(Observers *observers, const SimObserver *observer);

// Returns one observer that calls all those in the list. `observers` must outlive the launch.
SimObserver observers_join(Observers *observers);
