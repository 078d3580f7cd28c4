// Reads and writes the options for views, steps, bugs and findings. They are rows of the table in
// options.c.
#pragma once

#include "ui/options/request.h"

// Lists the names of a scene's bugs, as in "no-load-barrier, ... or floor-grid".
Text bug_names(const Scene *scene);

bool option_read_break(Request *request, const char *value, Error *error);
bool option_read_view(Request *request, const char *value, Error *error);
bool option_read_line(Request *request, const char *value, Error *error);
bool option_read_block_order(Request *request, const char *value, Error *error);
bool option_read_warp_order(Request *request, const char *value, Error *error);
bool option_read_by(Request *request, const char *value, Error *error);
bool option_read_step(Request *request, const char *value, Error *error);
bool option_read_finding(Request *request, const char *value, Error *error);

Text option_write_break(const State *state);
Text option_write_view(const State *state);
Text option_write_block_order(const State *state);
Text option_write_warp_order(const State *state);
Text option_write_by(const State *state);
Text option_write_step(const State *state);
Text option_write_finding(const State *state);
