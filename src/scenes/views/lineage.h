// Marks the elements that went into the selected output, and says who wrote it.
#pragma once

#include "scenes/views/board.h"

// Empty, with nothing marked, unless an output is selected and its block has been replayed.
Text lineage_draw(Frame *frame, const Board *board);
