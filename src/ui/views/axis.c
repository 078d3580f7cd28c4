// An *axis* says where a row or a column of cells lies on the page, under the user's zoom and pan.
//
// An axis may have millions of cells, each far smaller than a pixel. Cell sizes and cell numbers
// are therefore doubles, and only positions on the page are floats.
#include "ui/views/axis.h"

#include "ui/views/frame.h"

#include <math.h>

// Makes an axis of `count` cells, each of size `fit` before zooming. The axis is no longer than
// `room`, and its cells are stretched if it would be shorter than `least`. `id` says which of the
// user's pans moves it, from 0 at the first cell to 1 at the last.
Axis axis_make(const Frame *frame, AxisId id, int count, double fit, float least, float room) {
    double largest_cell = MAX(room, fit); // Zooming stops when one cell fills the room.
    double smallest_cell = (double)MIN(least, room) / count;
    double cell = CLAMP(fit * frame->shown->zoom, smallest_cell, largest_cell);

    float length = (float)MIN(count * cell, room);
    double cells_out_of_view = MAX(count - length / cell, 0);
    return (Axis){
        .id = id,
        .count = count,
        .length = length,
        .room = room,
        .cell = cell,
        .first = frame->shown->pan[id] * cells_out_of_view,
    };
}

// Makes an axis that ignores zoom and pan, and shows the first `shown` of `count` cells.
Axis axis_fixed(int count, int shown, float cell) {
    float length = cell * (float)shown;
    return (Axis){.id = AXIS_K, .count = count, .length = length, .room = length, .cell = cell};
}

int axis_cell_at(const Axis *axis, float position) {
    int cell = (int)(axis->first + (position - axis->start) / axis->cell);
    return CLAMP(cell, 0, axis->count - 1);
}

// Gives the cells in view: from *first up to, but not including, *end.
void axis_visible(const Axis *axis, int *first, int *end) {
    *first = CLAMP((int)axis->first, 0, axis->count - 1);
    *end = CLAMP((int)ceil(axis->first + axis->length / axis->cell), *first + 1, axis->count);
}

Axis axis_shorten(Axis axis, int count) {
    axis.count = count;
    axis.length = (float)CLAMP((count - axis.first) * axis.cell, 0, axis.length);
    return axis;
}
