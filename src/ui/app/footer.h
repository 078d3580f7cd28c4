// The foot of the page: hints for the keys on the left, and the status line on the right.
#pragma once

#include "ui/views/frame.h"

// Draws the footer, after the view has been drawn.
void footer_draw(Frame *frame, Box box);
