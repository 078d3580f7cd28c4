// A cell area is the part of the page that shows an array, as a grid of cells. This is its
// geometry: where each cell is, and which cell is at a point. An area is a plain value, and owns
// nothing.
#pragma once

#include "ui/views/axis.h"

// The array that an area shows.
typedef struct {
    const char *name; // NULL if its cells can be neither named nor explained
    PtxShape shape;
    PtxSpace space;
    Dim3 size;       // in cells
    int64_t first;   // the index of the first cell
    int nth;         // which of a cell's values is shown, as in an ElementRef
    const int *nths; // if not NULL, that for each column; -1 for a cell that has no value
} CellArray;

// A *layer* is the cells that have one z. An area shows one layer, or several side by side.
typedef struct {
    CellArray array;
    enum { CELLS_BUFFER, CELLS_THREADS, CELLS_BLOCKS } shows; // what a cell stands for
    int buffer; // the index of the plan's buffer, or -1 if the array is not a buffer

    Axis x, y;        // of the first layer
    int layer;        // the z of the first layer
    int more_layers;  // how many follow the first
    int layer_cols;   // how many layers stand in a row
    Point layer_step; // the distance from one layer to the next, across and down

    // A capped buffer is shown part of the way through its launch: only the blocks that run before
    // block `cap` are shown as done. If `cap` is -1, none is.
    bool is_capped;
    int64_t cap;

    bool hides_labels; // a lens shows them instead
} CellArea;

// Returns the box of the first layer.
static inline Box cells_box(const CellArea *area) {
    return (Box){area->x.start, area->y.start, area->x.length, area->y.length};
}

// Returns the box around all the layers.
Box cells_extent(const CellArea *area);

// Returns the shorter side of a cell.
static inline double cells_side(const CellArea *area) {
    return MIN(area->x.cell, area->y.cell);
}

static inline int cells_layer_count(const CellArea *area) {
    return area->more_layers + 1;
}

// Returns an area of just one of the layers, counted from the first that is shown.
CellArea cells_layer(const CellArea *area, int nth);

// Returns the box around a rectangle of the first layer's cells. It may extend outside the area.
Box cells_span(const CellArea *area, int col, int row, int cols, int rows);

// Returns the part of a cell of the first layer that is in view.
Box cells_visible_part(const CellArea *area, int col, int row);

// Whether a cell's centre is in view. If so, gives its box.
bool cells_find(const CellArea *area, Dim3 cell, Box *box);

// Returns the cell of the first layer that is under a point, or else the nearest.
Dim3 cells_at(const CellArea *area, Point point);

// Returns the number of elements in each cell: the channels of a picture, and otherwise 1.
static inline int cell_array_channels(const CellArray *array) {
    return array->shape.is_picture ? array->shape.dims[2] : 1;
}

// Returns the index in the array of a cell's first element, or -1 if it has none.
int64_t cells_index(const CellArea *area, Dim3 cell);
