// The strip along which a run can be dragged.
#pragma once

#include "views/frame.h"

enum { TIMELINE_HEIGHT = 84 };

// A block's stretches and barriers, with these ticks as the present.
void timeline_draw(Frame *frame, Box box, const Outline *outline, Ticks now);

// Only a bar, filled to a place from 0 to 1.
void timeline_draw_bar(Frame *frame, Box box, double place);
