// Reads and writes the options that define a scene's launch. Each function serves the row of its
// name in options.c.
#pragma once

#include "ui/state/state.h"

bool option_read_kernel(State *state, const char *value, Error *error);
bool option_read_block(State *state, const char *value, Error *error);
bool option_read_size(State *state, const char *value, Error *error);
bool option_read_values(State *state, const char *value, Error *error);
bool option_read_break(State *state, const char *value, Error *error);
bool option_read_time(State *state, const char *value, Error *error);

Text option_write_kernel(const State *state);
Text option_write_block(const State *state);
Text option_write_size(const State *state);
Text option_write_values(const State *state);
Text option_write_break(const State *state);
Text option_write_time(const State *state);

// Lists the names of a scene's bugs, as in "no-load-barrier, ... or floor-grid".
Text launch_options_list_bugs(const Scene *scene);

// Fails, with the reason, unless the scene's inputs change with time.
bool launch_options_must_drift(const Scene *scene, Error *error);
