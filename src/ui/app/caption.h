// The words under a picture: the view's own sentence, a lesson's, or a notice.
#pragma once

#include "ui/views/frame.h"

// It is the same for every page of a lesson, so that the picture keeps still.
float caption_height(const State *state);

void caption_draw(Frame *frame, Box box);
