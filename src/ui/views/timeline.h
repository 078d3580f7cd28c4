// The timeline: a strip that the user can drag along to move through a run. Drawing one also
// records its box in the frame, for the mouse.
#pragma once

#include "ui/views/frame.h"

enum { TIMELINE_HEIGHT = 84 };

// Draws a block's stretches and barriers, and marks the ticks `now` as the current step.
void timeline_draw(Frame *frame, Box box, const Outline *outline, Ticks now);

// Draws a plain progress bar, filled up to `place`, from 0 to 1.
void timeline_draw_bar(Frame *frame, Box box, double place);
