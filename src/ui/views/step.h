// Draws the step view, which shows the block in focus one step at a time.
#pragma once

#include "ui/views/frame.h"

// Fills the frame's content, and sets its caption to a sentence about the step.
void step_draw(Frame *frame);
