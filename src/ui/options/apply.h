// Applies the options that have been parsed, to make a whole Request or just a State. The caller
// owns either. A state that shows a program points into the context's captures.
#pragma once

#include "ui/options/arguments.h"

// Fills in the request, which then points into the arguments. `scene` is a name, or NULL.
bool options_apply(Request *request, const Arguments *arguments, const char *scene,
                   OptionContext context, Error *error);

// Reads a line such as "matmul --block 4" into a state. Only options in `groups` are allowed, and
// the line may name a program only if the context has a capture cache.
bool options_read_line(State *state, const char *line, unsigned groups, OptionContext context,
                       Error *error);

// Changes settings by options such as "--kernel naive", or for a program "--launch 2".
bool options_change_launch(Settings *settings, const char *line, OptionContext context,
                           Error *error);

// Captures any launch of the user's program that the state is waiting for. Call this after keys
// have been applied.
bool options_catch_up(State *state, OptionContext context, Error *error);

// Says whether the launch on show has yet to be replaced by one that was asked for.
bool options_are_behind(const State *state);
