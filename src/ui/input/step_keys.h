// The handlers of the keys for views, steps, bugs and findings. keys.c binds them.
#pragma once

#include "base/error.h"
#include "ui/state/state.h"

bool step_keys_view(State *state, int key, Error *error);
bool step_keys_play(State *state, int key, Error *error);
bool step_keys_move(State *state, int key, Error *error);
bool step_keys_grain(State *state, int key, Error *error);
bool step_keys_select(State *state, int key, Error *error);
bool step_keys_break(State *state, int key, Error *error);
bool step_keys_offer(State *state, int key, Error *error);
bool step_keys_finding(State *state, int key, Error *error);
bool step_keys_order(State *state, int key, Error *error);
