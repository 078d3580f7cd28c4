// Labels a grid's blocks "x=0", "x=1" and so on, in strips above and to the left of a cell area.
// The labels go into the frame's draw list, which owns them.
#pragma once

#include "ui/views/frame.h"

// The height of the strip above the area.
enum { BLOCK_LABEL_HEIGHT = 38 };

// Returns the width of the strip to the left of an area that is this many blocks high.
float cells_block_label_width(const Frame *frame, int blocks);

// Draws both strips. `block` is the size of one block, in cells.
void cells_name_blocks(Frame *frame, const CellArea *area, Dim3 block);
