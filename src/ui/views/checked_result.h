// The result view of a kernel that has a bug, or whose findings were asked for: which outputs are
// wrong or never written, which threads went out of bounds, and why.
#pragma once

#include "ui/views/frame.h"

// Fills the frame's content, in place of the scene's own drawing, and sets the caption.
void checked_result_draw(Frame *frame);
