// Shows a kernel's source, from the very file that was compiled.
#pragma once

#include "analysis/counters.h"
#include "base/text.h"
#include "draw/widgets.h"
#include "model/excerpts.h"

// The first width fits a line of 60 columns. The second also fits the counts beside lines that
// access memory.
enum { SOURCE_CARD_WIDTH = 812, COUNTED_SOURCE_WIDTH = 888 };

// Returns the height of a card that shows the whole excerpt at the preferred line spacing.
float source_height(Excerpt excerpt);

enum { MOST_LIT_LINES = 16 };

// The highlights and counts to draw on the source. A zeroed SourceNotes adds none.
typedef struct {
    struct {
        int line;
        Color fill, flag;
    } lit[MOST_LIT_LINES];
    int lit_count;
    const Counts *counts; // for each line's sectors per request and conflict degree
} SourceNotes;

void source_light(SourceNotes *notes, int line, Color fill, Color flag);

// Draws an excerpt on a card. If the lines don't all fit, the card shows those around the
// highlighted lines, or the last lines if none is highlighted.
void source_card(DrawList *draw, Box box, Excerpt excerpt, const SourceNotes *notes);

// Draws one source line, large and highlighted.
void source_strip(DrawList *draw, Box box, Excerpt excerpt, int line);
