// The words under a picture: the view's own sentence, a lesson's, or a notice.
#pragma once

#include "ui/views/frame.h"

// Returns the height of the caption's box. It is the same for every page of a lesson, so that the
// picture keeps still.
float caption_height(const State *state);

// Draws the caption, after the view has been drawn. It also records the words in the frame.
void caption_draw(Frame *frame, Box box);
