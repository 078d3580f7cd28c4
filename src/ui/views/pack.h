// Lays out panels in the order of the data's flow, in rows or in columns, as large as they fit. It
// changes only the panels that it is given, and allocates nothing.
#pragma once

#include "ui/views/buffer_layout.h"

// Places all of a layout's panels, and a spare box between the shared arrays and the outputs. This
// is the usual `arrange` hook of a scene.
void layout_pack(Frame *frame, BufferLayout *layout, Box room, Point spare);

// Places some panels in the same way, in the order given. Returns the box that they fill.
Box layout_pack_panels(Frame *frame, BufferPanel *const *panels, int count, Box room);
