// Playing: the inputs drift, or the steps go by.
#pragma once

#include "state/state.h"

// The milliseconds for which a played run shows each picture.
int state_pace(const State *state);

// Moves the time or the step on, if the scene is playing. Returns whether it is.
bool state_play(State *state, int milliseconds);
