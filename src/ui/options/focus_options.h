// Reads and writes the options that choose what to look at: a cell, a thread, a part of the picture
// or some lines of the source. Each function serves the row of its name in options.c.
#pragma once

#include "ui/state/state.h"

bool option_read_element(State *state, const char *value, Error *error);
bool option_read_pan(State *state, const char *value, Error *error);
bool option_read_point(State *state, const char *value, Error *error);
bool option_read_block_idx(State *state, const char *value, Error *error);
bool option_read_thread_idx(State *state, const char *value, Error *error);
bool option_read_lines(State *state, const char *value, Error *error);

Text option_write_element(const State *state);
Text option_write_pan(const State *state);
Text option_write_point(const State *state);
Text option_write_lines(const State *state);
