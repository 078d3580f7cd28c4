// The cells that the selected thread and its warp write, where a thread has several. They are found
// by running the block.
#pragma once

#include "views/cells.h"

typedef struct {
    uint64_t thread, warp, block; // all 0 until it has run
} OwnedCells;

// `settings` may be those of a quicker launch with the same grid and output.
OwnedCells owners_draw(Frame *frame, const CellView *output, const Settings *settings);
