// Reads the values behind a cell area, and draws marks on its cells. The marks go into the frame's
// draw list, which owns them. This header also brings in the painting and the labelling of blocks.
#pragma once

#include "ui/views/block_labels.h"
#include "ui/views/cell_painting.h"

// Copies a rectangle of one layer's cells to `out`, which the caller owns. `at` is its top left
// cell. Returns false if they have not all been computed, or if the copy fails, which also sets the
// frame's error.
bool cells_read(Frame *frame, int buffer, Dim3 at, int cols, int rows, void *out);

// Whether a cell of a buffer is shown as computed. Only a capped area has cells that are not.
bool cells_are_done(const Frame *frame, const CellArea *area, Dim3 cell);

// Draws a shape over some cells, clipped to the area. A span that is too small to see is enlarged.
void cells_mark(Frame *frame, const CellArea *area, Box span, Shape shape);

// Marks one cell so that the mark is visible at any zoom and does not hide the cell's number.
void cells_mark_point(Frame *frame, const CellArea *area, int col, int row, Color color);
