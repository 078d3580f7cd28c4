// The picture of one warp's access. What is drawn belongs to the draw list.
#pragma once

#include "ui/draw/list.h"
#include "ui/views/warp_access.h"

// Draws the 32 lanes along the top of a box, and the memory that they access along the bottom.
void lane_diagram_draw(DrawList *draw, Box box, const WarpAccess *access);
