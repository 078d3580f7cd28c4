// The drawing that vector.c needs and cairo has no single call for. A *pen* is a cairo context,
// which the caller owns. Lengths are in the draw list's units.
#pragma once

#include "device/painting.h"
#include "ui/draw/list.h"

#include <cairo.h>

// Sets the colour of what is drawn next.
void pen_set_color(cairo_t *pen, Color color);

// Adds a box to the pen's path.
void pen_trace_box(cairo_t *pen, Box box);

// These draw the pen's path, and then empty it.
void pen_fill(cairo_t *pen, Color color);
void pen_stroke(cairo_t *pen, Color color, double width);

// Draws diagonal stripes over a box. They run past its edges, so the caller must clip to it.
void pen_draw_hatching(cairo_t *pen, Box box, Color color);

// Draws a bitmap at the origin, with one unit for each of its pixels.
void pen_draw_bitmap(cairo_t *pen, const Color *pixels, int width, int height,
                     cairo_filter_t filter);

// Draws an item of the kind DRAW_CELLS. It runs the item's painting, and fails if that does.
bool pen_draw_cells(cairo_t *pen, const DrawItem *item, const Theme *theme,
                    const Paintings *paintings, Error *error);
