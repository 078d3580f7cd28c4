// Outlines the cells that the selected thread and its warp write, for kernels in which a thread
// writes several. The cells are found by running the block, and the scheduler owns that answer.
#pragma once

#include "ui/views/cells.h"

typedef struct {
    uint64_t thread, warp, block; // how many cells each writes; all 0 until the block has run
} OwnedCells;

// Draws the outlines on the output. `settings` may be those of a quicker launch with the same grid
// and output.
OwnedCells owners_draw(Frame *frame, const CellArea *output, const Settings *settings);
