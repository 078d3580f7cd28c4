// One line of CUDA C++ as text on the page: how it is coloured, and where it can be broken. What is
// drawn belongs to the draw list.
#pragma once

#include "ui/draw/list.h"

// How much further than its first row the other rows of a long line are indented, in characters.
enum { CODE_HANGING_INDENT = 4 };

// Draws code at the left of `row`, with CUDA's own words and any comment in colour, and cuts the
// width used off `row`. With `is_comment`, the text starts inside a comment.
void code_text_draw(DrawList *draw, Box *row, float size, const char *text, bool is_comment);

// Returns how many of a line's `length` bytes should go in a row of `columns`. That is all of them
// if they fit, and otherwise those up to the place where a break reads best.
int code_text_break(const char *line, int length, int columns);
