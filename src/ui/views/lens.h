// A *lens* magnifies a few cells of a panel that has no room for its numbers. It is a second cell
// area of the same array, and is kept in the panel.
#pragma once

#include "ui/views/buffer_panel.h"

// Shows the layers around the cells from `least` to `most`. With `magnifies`, a panel that has no
// room for its numbers also gets a lens on those cells, or on as many of the first as fit.
void panel_focus(BufferPanel *panel, Dim3 least, Dim3 most, bool magnifies);

// A panel is drawn in parts: part 0 is the panel itself, and part 1 is its lens. This gives the
// `nth` part as a panel, or returns false if there is no such part. For the lens, it first draws
// the background and the frame.
bool panel_pass(Frame *frame, const BufferPanel *panel, int nth, BufferPanel *part);

// Whether a cell is in view, in the lens or else in the panel. If so, gives its box.
bool panel_find(const BufferPanel *panel, Dim3 cell, Box *box);
