// Draws what each source line's memory accesses cost, as small badges at the right of the source
// card. The counts are borrowed, and the badges belong to the draw list.
#pragma once

#include "analysis/counts/counters.h"
#include "ui/draw/list.h"

enum { LINE_COUNT_WIDTH = 44 }; // of one badge

// Returns how much of a row's width a line's badges take. `counts` may be NULL.
float line_counts_width(const Counts *counts, const char *path, int line);

// Draws a line's badges at the right of its row.
void line_counts_draw(DrawList *draw, Box row, const Counts *counts, const char *path, int line);

// Says what the badges mean, at the right of the card's heading. `inside` is the card's content.
void line_counts_draw_heading(DrawList *draw, Box inside, const Counts *counts);
