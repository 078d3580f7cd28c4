// The pieces that screens are made of. Each appends to a draw list.
#pragma once

#include "draw/list.h"

enum {
    GAP = 16,          // between cards
    CARD_HEADING = 48, // from a card's top to its content
    CARD_EXTRA = 60,   // all of a card's height that is not content
    ROW = 34,          // a line of body text
};

// Returns the room inside.
Box widget_card(DrawList *list, Box box, const char *heading);

// Text broken at spaces into the lines that fit, from the top. Returns the height used.
float widget_paragraph(DrawList *list, Box box, Type type, const char *text);
int widget_line_count(const DrawList *list, float width, Type type, const char *text);

// A run of text, which takes its width from the left of the box.
void widget_span(DrawList *list, Box *line, Type type, const char *text);

// A key's cap, or a sample of a colour, and then its meaning. These take their width from the left
// of the box, and do nothing if it is too narrow.
void widget_key(DrawList *list, Box *line, const char *key, const char *meaning);
void widget_swatch(DrawList *list, Box *line, Shape shape, const char *meaning);

typedef struct {
    const char *label, *figure;
    double amount;
    Shape shape;
} Bar;

// Rows of a label, a bar and a figure, which share the box's height.
void widget_bars(DrawList *list, Box box, const Bar *bars, int count);

// A slightly bent arrow, which keeps a gap from each of its two points.
void widget_arrow(DrawList *list, Point from, float from_gap, Point to, float to_gap, Color color);

Shape widget_hatch(const Theme *theme);
