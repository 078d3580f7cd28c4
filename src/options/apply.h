// Applies options to make a request, and with it a state.
#pragma once

#include "options/arguments.h"

// The values are applied in the table's order, so the order in which they were typed does not
// matter. `scene` is a name, or NULL. The request points into the arguments.
bool options_apply(Request *request, const Arguments *arguments, const char *scene,
                   OptionContext context, Error *error);

// Reads a line such as "matmul --block 4" into a state. Only options of these groups are allowed,
// and a program only if the context has captures.
bool options_read_line(State *state, const char *line, unsigned groups, OptionContext context,
                       Error *error);

// Changes settings by options such as "--kernel naive".
bool options_change_launch(Settings *settings, const char *line, const SceneTable *scenes,
                           Error *error);

// After keys have been applied: gets any launch of the program that they have asked for.
bool options_catch_up(State *state, OptionContext context, Error *error);
