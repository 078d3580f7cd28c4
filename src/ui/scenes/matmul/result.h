// How the matmul scene draws its three matrices. These are two of the scene's hooks.
#pragma once

#include "ui/views/layout.h"

// Places A on the left, B above, and C where A's rows meet B's columns, and sets their colours.
void matmul_arrange(Frame *frame, BufferLayout *layout, Box room, Point spare);

// Draws the result view.
void matmul_draw_result(Frame *frame);
