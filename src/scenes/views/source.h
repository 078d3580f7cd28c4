// Shows a kernel's source, from the very file that was compiled.
#pragma once

#include "analysis/counters.h"
#include "base/text.h"
#include "draw/widgets.h"
#include "scenes/state.h"

// Wide enough for a line of 60 columns, and for counts beside those that touch memory.
enum { SOURCE_CARD_WIDTH = 812, COUNTED_SOURCE_WIDTH = 888 };

// Some lines of a file, counted from 1. Its strings last as long as the file.
typedef struct {
    const char *path;
    int first, last;
    const char *text; // of the whole file
} Excerpt;

// The kernel that is launched.
Excerpt source_kernel(const Settings *settings);

// The definition that a place of the launch's code is in.
Excerpt source_at(const Settings *settings, const PtxModule *module, PtxPlace place);

// The rest are of embedded files.

// The definition of a function, without the comment above it.
Excerpt source_function(const char *path, const char *name);

// The definition that a line is in.
Excerpt source_around(const char *path, int line);

// The first line after that one which has the words, or 0.
int source_find(const char *path, const char *words, int after);

static inline int source_bug_line(const char *path) {
    return source_find(path, "BUG:", 0);
}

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
