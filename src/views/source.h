// Shows a kernel's source, from the very file that was compiled.
#pragma once

#include "analysis/counters.h"
#include "base/text.h"
#include "draw/widgets.h"
#include "model/excerpts.h"

// Wide enough for a line of 60 columns, and for counts beside those that touch memory.
enum { SOURCE_CARD_WIDTH = 812, COUNTED_SOURCE_WIDTH = 888 };

// The height of a card that shows all of it comfortably.
float source_height(Excerpt excerpt);

enum { MOST_LIT_LINES = 16 };

// Zero is plain source.
typedef struct {
    struct {
        int line;
        Color fill, flag;
    } lit[MOST_LIT_LINES];
    int lit_count;
    const Counts *counts; // for each line's sectors per request and conflict degree
} SourceNotes;

void source_light(SourceNotes *notes, int line, Color fill, Color flag);

// If the lines don't all fit, it shows those around the lit ones, or else the last.
void source_card(DrawList *draw, Box box, Excerpt excerpt, const SourceNotes *notes);

// One line, large and lit.
void source_strip(DrawList *draw, Box box, Excerpt excerpt, int line);
