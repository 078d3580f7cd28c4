// The page that shows all the scenes, each as a small picture of its own first frame.
#pragma once

#include "ui/views/frame.h"

// Fills the frame's content, sets its title and caption, and records where each thumbnail is.
void picker_draw(Frame *frame);
