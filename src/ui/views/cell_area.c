// An *area* is the part of the page that shows an array as a grid of cells. A *layer* is the cells
// that have one z, and an area may show several side by side.
//
// An area's two axes describe its first layer. Every other layer is the same but for an offset, so
// code that draws an area takes its layers one at a time, each as an area of its own.
#include "ui/views/cell_area.h"

// An edge that is this far out of view, and two cells more, is hidden with any outline on it.
enum { HIDDEN_MARGIN = 40 };

// Returns the position of a cell's edge, clamped to near the area, because a float is too imprecise
// for an edge that is a million cells away.
static float edge_at(const Axis *axis, int cell) {
    double margin = HIDDEN_MARGIN + 2 * axis->cell;
    double along = (cell - axis->first) * axis->cell;
    return axis->start + (float)CLAMP(along, -margin, axis->length + margin);
}

// Returns the box around a rectangle of the first layer's cells. It may extend outside the area.
Box cells_span(const CellArea *area, int col, int row, int cols, int rows) {
    float x = edge_at(&area->x, col);
    float y = edge_at(&area->y, row);
    return (Box){x, y, edge_at(&area->x, col + cols) - x, edge_at(&area->y, row + rows) - y};
}

Box cells_visible_part(const CellArea *area, int col, int row) {
    return box_intersect(cells_span(area, col, row, 1, 1), cells_box(area));
}

// Returns an area of just one layer, counted from the first that is shown.
CellArea cells_layer(const CellArea *area, int nth) {
    int cols = MAX(area->layer_cols, 1);
    int col = nth % cols;
    int row = nth / cols;

    CellArea layer = *area;
    layer.layer += nth;
    layer.more_layers = 0;
    layer.x.start += area->layer_step.x * (float)col;
    layer.y.start += area->layer_step.y * (float)row;
    return layer;
}

// Returns the box around all the layers.
Box cells_extent(const CellArea *area) {
    int cols = MAX(area->layer_cols, 1);
    int more_cols = MIN(area->more_layers, cols - 1);
    int more_rows = area->more_layers / cols;

    Box box = cells_box(area);
    box.w += area->layer_step.x * (float)more_cols;
    box.h += area->layer_step.y * (float)more_rows;
    return box;
}

// Whether a cell's centre is in view. If so, gives the cell's box.
bool cells_find(const CellArea *area, Dim3 cell, Box *box) {
    if (cell.z < area->layer || cell.z > area->layer + area->more_layers)
        return false;
    CellArea layer = cells_layer(area, cell.z - area->layer);
    *box = cells_span(&layer, cell.x, cell.y, 1, 1);
    return box_has(cells_box(&layer), box_center(*box));
}

Dim3 cells_at(const CellArea *area, Point point) {
    return (Dim3){axis_cell_at(&area->x, point.x), axis_cell_at(&area->y, point.y), area->layer};
}

// Returns the index in the array of a cell's first element, or -1 if the cell is beyond the array
// or has no value.
int64_t cells_index(const CellArea *area, Dim3 cell) {
    const CellArray *array = &area->array;
    if (cell.x >= array->size.x || cell.y >= array->size.y)
        return -1;

    int64_t index = (array->first + dim3_linear(cell, array->size)) * cell_array_channels(array);
    if (index >= ptx_shape_count(&array->shape))
        return -1;
    // `nths`, if it is given, has -1 for each column that has no value.
    bool has_value = !array->nths || array->nths[cell.x] >= 0;
    return has_value ? index : -1;
}
