// An axis says where a row or a column of cells lies on the page, under the user's zoom and pan. It
// is a plain value.
#pragma once

#include "ui/state/state.h"

typedef struct {
    AxisId id;           // which of the state's pans moves it
    int count;           // of all its cells, whether they are in view or not
    float start, length; // the part of the page that it covers
    float room;          // the length that the axis may grow to when zoomed, keeping its centre
    double cell;         // the size of one cell
    double first;        // the cell at `start`; the fraction is how much of it is out of view
} Axis;

// Makes an axis of `count` cells, each of size `fit` before zooming, that is no longer than `room`.
// The cells are stretched if the whole axis would be shorter than `least`. Its `start` is 0.
Axis axis_make(const Frame *frame, AxisId id, int count, double fit, float least, float room);

// Makes an axis that zoom and pan do not affect. It shows `shown` of `count` cells, from the first.
Axis axis_fixed(int count, int shown, float cell);

// Returns the position on the page at which a cell starts.
static inline float axis_at(const Axis *axis, double cell) {
    return axis->start + (float)((cell - axis->first) * axis->cell);
}

// Returns the cell at a position on the page, or the nearest cell if there is none there.
int axis_cell_at(const Axis *axis, float position);

// Gives the cells in view, which are from *first up to, but not including, *end.
void axis_visible(const Axis *axis, int *first, int *end);

// Returns the axis cut to its first `count` cells. Its length is 0 if none of those is in view.
Axis axis_shorten(Axis axis, int count);
