// The three cards beside the index scene's picture. Each is added to the frame's draw list.
#pragma once

#include "analysis/counts/counters.h"
#include "ui/scenes/index/drawing.h"

// Draws the formulas that give the selected thread its cell, with the thread's numbers put in.
void index_draw_formulas(const IndexDrawing *drawing, const SelectedThread *selected, Box box);

// Draws the lanes of the selected thread's warp, each as working, idle or unused.
void index_draw_lanes(DrawList *draw, const SelectedThread *selected, Box box);

// Draws a chart of the launch's full, divergent and idle warps.
void index_draw_counts(DrawList *draw, const Counts *counts, Box box);
