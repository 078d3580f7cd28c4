// The options of a user's program, for the table.
#pragma once

#include "options/request.h"

bool option_read_profile(Request *request, const char *value, Error *error);
bool option_read_nvcc(Request *request, const char *value, Error *error);
bool option_read_max_steps(Request *request, const char *value, Error *error);
bool option_read_launch(Request *request, const char *value, Error *error);
bool option_read_shape(Request *request, const char *value, Error *error);
bool option_read_report(Request *request, const char *value, Error *error);
bool option_read_max_sectors(Request *request, const char *value, Error *error);
bool option_read_max_conflicts(Request *request, const char *value, Error *error);
bool option_read_timeout(Request *request, const char *value, Error *error);

Text option_write_profile(const State *state);
Text option_write_sample(const State *state);
Text option_write_max_steps(const State *state);
Text option_write_launch(const State *state);
Text option_write_shape(const State *state);

// Of the program on show. With none it has the usual values, and no `args`.
const ProgramSpec *program_options_spec(const State *state);

// Puts the launch that the request asks for on show.
bool program_options_show(Request *request, const ProgramSpec *spec, Error *error);

// Gets any other launch that the state is waiting for.
bool program_options_catch_up(State *state, CaptureCache *captures, Error *error);
