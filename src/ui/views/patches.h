// Marks any set of an area's cells, at any zoom, and draws the marks as a few rectangles.
//
// A mark is a *level*: a small number whose meaning the caller chooses, such as 1 for "read by the
// block" and 2 for "read by the selected thread". Level 0 is unmarked, and a higher level hides a
// lower one. Cells that are too small to see are grouped into *bins*, and a bin has one level.
#pragma once

#include "ui/views/cells.h"

typedef struct {
    const CellArea *area;     // borrowed
    int first_col, first_row; // the first cell of the first bin
    int col_step, row_step;   // the size of a bin, in cells
    int cols, rows;           // the number of bins in a layer
    uint8_t *levels;          // one for each bin, layer by layer
    Dim3 least, most;         // the corners of the bounding box of the marked bins
} Patches;

// Begins with none of the area's cells marked. The caller closes the result.
Patches patches_open(const CellArea *area);
void patches_close(Patches *marks);

// Returns the index of a cell's bin, or -1 if the cell is out of view.
int patches_bin(const Patches *marks, Dim3 cell);

// Marks a cell, if it is in view. Its bin keeps the highest level that it is given.
void patches_set(Patches *marks, Dim3 cell, int level);

// Returns the level of a cell's bin, or 0 if the cell is out of view.
static inline int patches_level(const Patches *marks, Dim3 cell) {
    int bin = patches_bin(marks, cell);
    return bin < 0 ? 0 : marks->levels[bin];
}

// Fills each marked bin with `shapes[level]`. Large cells keep their borders.
void patches_fill(Frame *frame, const Patches *marks, const Shape *shapes);

// Draws an outline around the bins whose level is at least `level`.
void patches_outline(Frame *frame, const Patches *marks, int level, Color color, float width);
