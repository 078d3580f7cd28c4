// The index scene's picture, in which each cell is coloured by the thread that owns it. It is added
// to the frame's draw list.
#pragma once

#include "ui/scenes/index/drawing.h"

// Draws the picture, with the selected thread's warp outlined, above a legend of the colours.
void index_draw_picture(const IndexDrawing *drawing, const SelectedThread *selected, Box box);
