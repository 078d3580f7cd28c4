// Draws the arrows of a flow chart, in the gaps between its rows.
#pragma once

#include "ui/views/flow_drawing.h"

// Draws the arrows that end in a row, and the brackets for its comparisons.
void flow_arrows_draw(const FlowDrawing *drawing, int row);
