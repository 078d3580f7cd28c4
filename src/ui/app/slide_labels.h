// Draws a slide's labels: words in a box, with a line to the part of the view that they are about.
#pragma once

#include "ui/views/frame.h"

// Draws the labels over a view that has been drawn.
void slide_draw_labels(Frame *frame);
