// Reads and writes the options that open a view and step through it. Each function serves the row
// of its name in options.c.
#pragma once

#include "ui/state/state.h"

bool option_read_view(State *state, const char *value, Error *error);
bool option_read_by(State *state, const char *value, Error *error);
bool option_read_step(State *state, const char *value, Error *error);
bool option_read_line(State *state, const char *value, Error *error);
bool option_read_finding(State *state, const char *value, Error *error);
bool option_read_play(State *state, const char *value, Error *error);

Text option_write_view(const State *state);
Text option_write_by(const State *state);
Text option_write_step(const State *state);
Text option_write_finding(const State *state);
Text option_write_play(const State *state);
