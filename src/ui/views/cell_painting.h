// Colours the cells of an area, and draws the legends of colour scales. The frame owns the
// paintings that these functions ask for.
#pragma once

#include "kernels/paint.h"
#include "ui/views/frame.h"

// Paints a buffer's cells with a kernel of paint.cu, and lets the mouse find them. `how` is the
// kernel's last argument, if it has one. `style` gives the colours of the lines, and may give a
// block size to use in place of that of the launch that writes the buffer.
void cells_paint(Frame *frame, const CellArea *area, const char *kernel, LaunchArg how,
                 Cells style);

// Returns the default grid lines for cells of this size, with block borders unless the user hid
// them.
Cells cells_style(const Frame *frame, const CellArea *area);

// Draws a grid of empty cells, for an area that no kernel paints.
void layout_blank(Frame *frame, const CellArea *area, Color fill);

// Draws a bar with the whole of a colour scale, painted by the same code as the cells.
void cells_legend_bar(Frame *frame, Box box, PaintScale scale);

// Draws a colour bar with a label at each end, and cuts `width` from the left of `line` for it.
void cells_legend(Frame *frame, Box *line, float width, PaintScale scale, const char *low,
                  const char *high);
