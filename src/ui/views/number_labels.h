// Turns a number into the short text that a cell shows. A label is a plain value.
#pragma once

#include "analysis/element.h"
#include "base/text.h"
#include "ui/draw/theme.h"

typedef struct {
    Word text;
    Color color;    // 0 for the theme's ink
    bool is_number; // the text is of `number`, and may be rounded further
    double number;
    Word exact; // an integer with all its digits; otherwise empty
} CellLabel;

// Labels a number with the digits that a cell usually has: one decimal, or two digits if it is
// below 1.
CellLabel label_number(double number, Color color);

// Labels an element of any type. An integer has all its digits, even if a double would lose some.
CellLabel label_element(PtxShape type, uint64_t bits, Color color);

// Returns the number of characters in a label's text.
int label_length(const CellLabel *label);

// Shortens a label to a number of characters. Returns false if too little of it would be left.
bool label_shorten(CellLabel *label, int characters);
