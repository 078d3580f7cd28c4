// Draws a slide that has paragraphs or an image in place of a view.
#pragma once

#include "ui/views/frame.h"

// Fills the frame's content.
void slide_draw_body(Frame *frame);
