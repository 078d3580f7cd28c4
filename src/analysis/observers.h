// Lets several observers watch one launch.
#pragma once

#include "sim/block.h"

enum { MOST_OBSERVERS = 6 };

// Zero is none. They are told in the order added.
typedef struct {
    SimObserver list[MOST_OBSERVERS];
    int count;
} Observers;

// One with no `self`, and NULL, are left out.
void observers_add(Observers *observers, const SimObserver *observer);

// All of them as one. `observers` must outlive the launch.
SimObserver observers_join(Observers *observers);
