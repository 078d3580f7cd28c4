// Writes the command line that reproduces a state.
#pragma once

#include "ui/state/state.h"

// Returns a command such as "warpglass matmul --kernel tiled --block 16 --size 80x48x128". It may
// be of any length, and the caller frees it.
char *options_command(const State *state);
