// Reads and writes the options of a user's program. They are rows of the table in options.c.
#pragma once

#include "ui/options/request.h"

bool option_read_profile(Request *request, const char *value, Error *error);
bool option_read_nvcc(Request *request, const char *value, Error *error);
bool option_read_max_steps(Request *request, const char *value, Error *error);
bool option_read_assignment(Request *request, const char *value, Error *error);
bool option_read_case(Request *request, const char *value, Error *error);
bool option_read_launch(Request *request, const char *value, Error *error);
bool option_read_shape(Request *request, const char *value, Error *error);
bool option_read_strict(Request *request, const char *value, Error *error);
bool option_read_report(Request *request, const char *value, Error *error);
bool option_read_max_sectors(Request *request, const char *value, Error *error);
bool option_read_max_conflicts(Request *request, const char *value, Error *error);
bool option_read_timeout(Request *request, const char *value, Error *error);

Text option_write_profile(const State *state);
Text option_write_sample(const State *state);
Text option_write_max_steps(const State *state);
Text option_write_assignment(const State *state);
Text option_write_case(const State *state);
Text option_write_launch(const State *state);
Text option_write_shape(const State *state);

// Returns the spec of the program that is shown. With no program, the spec has the default values
// and its `args` is NULL.
const ProgramSpec *program_options_spec(const State *state);

// Captures the launch that the request asks for, and makes it the one that is shown.
bool program_options_show(Request *request, const ProgramSpec *spec, Error *error);

// Captures any other launch that the state is waiting for.
bool program_options_catch_up(State *state, CaptureCache *captures, Error *error);
