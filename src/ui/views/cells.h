// Views of a buffer's cells: laying them out under zoom and pan, painting what is visible, and
// writing numbers and marks on them.
#pragma once

#include "kernels/paint.h"
#include "ui/views/frame.h"

// Makes an axis of `count` cells, each of size `fit` before zooming, that is no longer than `room`.
// The cells are stretched if the whole axis would be shorter than `least`. Its `start` is 0.
Axis axis_make(const Frame *frame, AxisId id, int count, double fit, float least, float room);

static inline float axis_at(const Axis *axis, double cell) {
    return axis->start + (float)((cell - axis->first) * axis->cell);
}

// The cells in view are from *first up to, but not including, *end.
void axis_visible(const Axis *axis, int *first, int *end);

// Returns the axis cut to its first `count` cells. Its length is 0 if none of those cells is in
// view.
Axis axis_shorten(Axis axis, int count);

static inline Box cells_box(const CellArea *area) {
    return (Box){area->x.start, area->y.start, area->x.length, area->y.length};
}

// Returns a view of just one of the layers, counted from the first that is shown.
CellArea cells_layer(const CellArea *area, int nth);

// Returns the box around all the layers.
Box cells_extent(const CellArea *area);

// Whether a cell's centre is in view. If so, gives its box.
bool cells_find(const CellArea *area, Dim3 cell, Box *box);

// Returns the cell under a point of a view of one layer.
Dim3 cells_at(const CellArea *area, Point point);

// Returns the index of a cell's first element, or -1 if it has none.
int64_t cells_index(const CellArea *area, Dim3 cell);

// Lets the mouse find the view's cells. cells_paint does this too.
void cells_register(Frame *frame, const CellArea *area);

// Returns the box around a rectangle of cells. The box may extend outside the view.
Box cells_span(const CellArea *area, int col, int row, int cols, int rows);

// Paints a view's cells with a kernel of paint.cu. `how` is the kernel's last argument, if it has
// one. `style` gives the colours of the lines, and may give a block size to use in place of that of
// the buffer's writer.
void cells_paint(Frame *frame, const CellArea *area, const char *kernel, LaunchArg how,
                 Cells style);

// Returns the default grid lines for cells of this size, with block borders unless the user hid
// them.
Cells cells_style(const Frame *frame, const CellArea *area);

// Copies some cells of a layer to the host. False if they have not all been computed.
bool cells_read(Frame *frame, int buffer, Dim3 at, int cols, int rows, void *out);

// Whether a cell of a buffer is shown as computed.
bool cells_are_done(const Frame *frame, const CellArea *area, Dim3 cell);

// Draws a shape over some cells, clipped to the view.
void cells_mark(Frame *frame, const CellArea *area, Box span, Shape shape);

// Marks one cell so that the mark is visible at any zoom and does not hide the cell's number.
void cells_mark_point(Frame *frame, const CellArea *area, int col, int row, Color color);

// These label the blocks "x=0", "x=1" and so on, in strips above and to the left of the view.
enum { BLOCK_LABEL_HEIGHT = 38 };
float cells_block_label_width(const Frame *frame, int blocks);
void cells_name_blocks(Frame *frame, const CellArea *area, Dim3 block);

// Draws a bar with the whole of a colour scale, painted by the same code as the cells.
void cells_legend_bar(Frame *frame, Box box, PaintScale scale);

// Draws a colour bar with a label at each end, and cuts `width` from the left of `line` for it.
void cells_legend(Frame *frame, Box *line, float width, PaintScale scale, const char *low,
                  const char *high);
