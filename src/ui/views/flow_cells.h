// Draws the cells of a flow chart, with their values.
#pragma once

#include "ui/views/flow_drawing.h"

// Draws one row's cells, and lets the mouse find them.
void flow_cells_draw(const FlowDrawing *drawing, int row);
