// Draws what a slide adds to a view, or shows in place of one.
#pragma once

#include "ui/views/frame.h"

// Its paragraphs and its picture, which fill the frame's content.
void slide_draw_body(Frame *frame);

// Its labels, over a view that has been drawn.
void slide_draw_labels(Frame *frame);
