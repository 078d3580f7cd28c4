// Playback: as time passes, either the inputs drift or the view goes through its steps.
#pragma once

#include "ui/state/state.h"

// Returns how many milliseconds each picture is shown for during playback.
int state_pace(const State *state);

// Whether playback in the result view makes the inputs drift. They stay still under a bug.
bool state_can_drift(const SceneState *shown);

// Advances the time or the step if the scene is playing. Returns whether it is playing.
bool state_play(State *state, int milliseconds);
