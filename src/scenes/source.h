// Shows a kernel's source, from the very file that was compiled.
#pragma once

#include "draw/widgets.h"

// Wide enough for a line of 60 columns.
enum { SOURCE_CARD_WIDTH = 812 };

// Some lines of an embedded file, counted from 1.
typedef struct {
    const char *path;
    int first, last;
} Excerpt;

// The definition of a function, without the comment above it.
Excerpt source_function(const char *path, const char *name);

// The height of a card that shows all of it comfortably.
float source_height(Excerpt excerpt);

// If the lines don't all fit, it shows those around `focus`.
void source_card(DrawList *draw, Box box, Excerpt excerpt, int focus);
