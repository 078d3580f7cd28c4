// Lays out three buffers as a matrix product. It changes only the layout that it is given.
#pragma once

#include "ui/views/buffer_layout.h"

// Places A on the left, B above, and C where A's rows meet B's columns. `abc` has the indices of
// the three buffers. The corner above A has the layout's extra panels, or else the spare box.
void layout_product(Frame *frame, BufferLayout *layout, Box room, Point spare, const int abc[3]);
