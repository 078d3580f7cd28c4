// Writes the command that makes a state.
#pragma once

#include "state/state.h"

// "warpglass matmul --kernel tiled --block 16 --size 80x48x128", of any length. The caller frees
// it.
char *options_command(const State *state);
