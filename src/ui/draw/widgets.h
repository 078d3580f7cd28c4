// The pieces that screens are made of. Each appends to a draw list.
#pragma once

#include "ui/draw/list.h"

enum {
    GAP = 16,          // between cards
    CARD_HEADING = 48, // from a card's top to its content
    CARD_EXTRA = 60,   // all of a card's height that is not content
    ROW = 34,          // a line of body text
};

// Draws a card with a heading, and returns the box that is left for its content.
Box widget_card(DrawList *list, Box box, const char *heading);

// Draws text from the top of the box, wrapped at spaces. Returns the height used.
float widget_paragraph(DrawList *list, Box box, TextStyle type, const char *text);
int widget_line_count(const DrawList *list, float width, TextStyle type, const char *text);

// Draws text at the left of `line`, and cuts the text's width off `line`.
void widget_span(DrawList *list, Box *line, TextStyle type, const char *text);

// These draw a keyboard key or a colour sample, followed by its meaning, at the left of `line`.
// They cut the width used off `line`, and do nothing if it is too narrow.
void widget_key(DrawList *list, Box *line, const char *key, const char *meaning);
void widget_swatch(DrawList *list, Box *line, Shape shape, const char *meaning);

typedef struct {
    const char *label, *figure;
    double amount;
    Shape shape;
} Bar;

// Draws a bar chart. Each row has a label, a bar and a figure, and the rows share the box's height.
void widget_bars(DrawList *list, Box box, const Bar *bars, int count);

// Draws a bent arrow, which leaves a gap at each of its two ends. It goes around the headings and
// labels that have been drawn, or else behind them.
void widget_arrow(DrawList *list, Point from, float from_gap, Point to, float to_gap, Color color);

// Draws the head at `to` of an arrow that comes from `from`.
void widget_arrow_head(DrawList *list, Point from, Point to, float length, float width,
                       Color color);

Shape widget_hatch(const Theme *theme);
