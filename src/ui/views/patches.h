// Marks any set of a view's cells, at any zoom, with a few rectangles.
#pragma once

#include "ui/views/cells.h"

// The visible cells, grouped into bins that are large enough to see. Each bin has a level, where 0
// is unmarked.
typedef struct {
    const CellArea *area;
    int first_col, first_row, col_step, row_step, cols, rows;
    uint8_t *levels;  // layer by layer
    Dim3 least, most; // the corners of the bounding box of the marked bins
} Patches;

// Makes patches with nothing marked. The caller closes them.
Patches patches_open(const CellArea *area);
void patches_close(Patches *patches);

// Returns the index of a cell's bin, or -1 if the cell is out of view.
int patches_bin(const Patches *patches, Dim3 cell);

// A bin keeps the highest level that it is given.
void patches_set(Patches *patches, Dim3 cell, int level);

static inline int patches_level(const Patches *patches, Dim3 cell) {
    int bin = patches_bin(patches, cell);
    return bin < 0 ? 0 : patches->levels[bin];
}

// Fills each marked bin with `shapes[level]`. Large cells keep their borders.
void patches_fill(Frame *frame, const Patches *patches, const Shape *shapes);

// Draws an outline around the bins whose level is at least `level`.
void patches_outline(Frame *frame, const Patches *patches, int level, Color color, float width);
