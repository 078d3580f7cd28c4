// Writes numbers and other short labels in cells, as large and as exact as they have room for.
#pragma once

#include "ui/views/cells.h"

typedef struct {
    Word text;
    Color color;    // 0 for the theme's ink
    bool is_number; // the text is of `number`, and may be rounded further
    double number;
    Word exact; // an integer with all its digits; otherwise empty
} CellLabel;

// A number with the digits that a cell usually has: one decimal, or two digits if it is below 1.
CellLabel label_number(double number, Color color);

// The same for an element of any type. An integer has all its digits, even if a double would lose
// some.
CellLabel label_element(PtxShape type, uint64_t bits, Color color);

// Shortens a label to a number of characters. False if too little of it would be left.
bool label_shorten(CellLabel *label, int characters);

// The width of a cell that has room for this many characters.
static inline float label_width(int characters) {
    return (float)characters * FONT_MONO_ADVANCE * SIZE_SMALL / 0.98F + 0.1F;
}

enum { LABEL_HEIGHT = 23 };

// Returns a text colour that is readable on the viridis or HSL scale, at a position from 0 to 1.
static inline Color cells_ink_on(double place) {
    return place > 0.55 ? RGB(0x000000) : RGB(0xffffff);
}

// The callback's `cell` is NULL where the buffer has no value to show.
typedef CellLabel (*Labeller)(const void *cell, Dim3 at, const void *context);

// Writes a label in each visible cell, but only if every label fits. At any size, the cell under
// the pointer becomes the frame's tip.
void cells_label(Frame *frame, const CellArea *area, Labeller label, const void *context);
