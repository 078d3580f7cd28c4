// Playback: as time passes, either the inputs drift or the view goes through its steps.
#pragma once

#include "ui/state/state.h"

// Returns how many milliseconds each picture is shown for during playback.
int state_pace(const State *state);

// Advances the time or the step if the scene is playing. Returns whether it is playing.
bool state_play(State *state, int milliseconds);
