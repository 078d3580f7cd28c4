// Small pieces that several scenes use to plan their launches and to draw. Nothing here allocates.
#pragma once

#include "ui/views/cells.h"

// Text sizes that lie between the theme's: for the name of an array or a row, and for a figure that
// is to stand out.
enum { NAME_TEXT_SIZE = 30, FIGURE_TEXT_SIZE = 36 };

// The height of a line of a paragraph, as a multiple of the text's size.
#define PARAGRAPH_LINE_HEIGHT 1.25F

// Describes a matrix of floats, which the launch with the index `writer` fills.
PlanBuffer common_float_matrix(const char *name, Dim3 size, int writer);

// Whether a view is one of the scene's own.
bool common_scene_has_view(const Scene *scene, const View *view);

// Returns the style of small, muted text.
TextStyle common_note_style(const Theme *theme);

// Draws a card that has no heading.
void common_draw_bare_card(DrawList *draw, Box box);

// These draw the card that stands in for counts or for measurements. It says that they are under
// way, or else gives the `failure`, if that is not NULL.
void common_draw_counting(DrawList *draw, Box box, const Error *failure);
void common_draw_measuring(DrawList *draw, Box box, const Error *failure);

// Lays out `extent` cells in the middle of `room`, each of size `fit` before zooming. A side that
// would be shorter than `thinnest` is stretched. The caller sets the area's buffer.
CellArea common_centered_area(const Frame *frame, Box room, Dim3 extent, double fit,
                              float thinnest);
