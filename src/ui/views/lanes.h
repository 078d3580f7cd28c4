// A card for one warp's access: its lanes, with lines to sectors, banks or elements, and what it
// costs. What is drawn belongs to the frame.
#pragma once

#include "ui/views/stepping.h"
#include "ui/views/warp_access.h"

enum { LANES_MOST_ACCESSES = 2 };

// Chooses the accesses to show: the first ones that the selected thread's warp makes in this step,
// or else those of the first warp that makes any. They point into the trace. Returns how many there
// are, up to LANES_MOST_ACCESSES.
int lanes_choose(const Stepping *stepping, WarpAccess *chosen);

void lanes_draw(Frame *frame, Box box, const WarpAccess *access);

// Returns a sentence on whether the access is efficient, for a caption.
Text lanes_sentence(const WarpAccess *access);
