// What the two halves of the vector output share. They draw in the draw list's units.
#pragma once

#include "device/painting.h"
#include "ui/draw/list.h"

#include <cairo.h>

static inline void pen_color(cairo_t *pen, Color color) {
    cairo_set_source_rgba(pen, (color & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0,
                          (color >> 16 & 0xff) / 255.0, (color >> 24) / 255.0);
}

static inline void pen_box(cairo_t *pen, Box box) {
    cairo_rectangle(pen, box.x, box.y, box.w, box.h);
}

// Stripes over a box, which the caller has clipped to.
void pen_hatch(cairo_t *pen, Box box, Color color);

// Draws a bitmap at the origin, with a texel as the unit.
void pen_image(cairo_t *pen, const Color *texels, int width, int height, cairo_filter_t filter);

bool pen_cells(cairo_t *pen, const DrawItem *item, const Theme *theme, const Paintings *paintings,
               Error *error);
