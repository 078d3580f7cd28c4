// Applies parsed options to build a Request, which includes the State.
#pragma once

#include "ui/options/arguments.h"

// The values are applied in the table's order, so the order in which they were typed does not
// matter. `scene` is a name, or NULL. The request points into the arguments.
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

// Whether the launch on show has yet to be replaced by one that was asked for.
bool options_are_behind(const State *state);
