// Draws the memory hierarchy of a forecast: its levels, and bands between them that are as wide as
// the bytes that cross. What is drawn belongs to the frame.
#pragma once

#include "analysis/timing/forecast.h"
#include "ui/views/frame.h"

void memory_levels_draw(Frame *frame, Box box, const Forecast *forecast);

// Returns the colour that stands for a level wherever it is drawn.
Color memory_level_color(const Theme *theme, Level level);
