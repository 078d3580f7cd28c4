// A launch's buffers as a scene has arranged them on the page.
#pragma once

#include "scenes/cells.h"

enum { BOARD_HEADING = 42 };

typedef struct {
    CellView view;
    Color color;
    PaintScale scale;    // for floats
    const char *painter; // for anything else, with its last argument
    LaunchArg how;
    int tile;                 // the side of the tiles to show on an input, or 0
    const char *const *names; // of its values, from 0, if they are not numbers
    float heading_width;      // if that is more than its own
    Word note;                // for its heading, where a view has none
} Sheet;

struct Board {
    Sheet sheets[PLAN_MOST_BUFFERS];       // by buffer
    float least_widths[PLAN_MOST_BUFFERS]; // for board_pack, which their headings need
    Box spare;
    CellView blocks, threads; // where a launch's threads are apart, and these were asked for
    bool wants_blocks, wants_threads;
};

Board board_open(Frame *frame, Box room, Point spare);

// The same with the strip of blocks, and the focus block's threads if wanted.
Board board_open_with_launch(Frame *frame, Box room, Point spare, bool wants_threads);

// For scenes with no arrangement of their own: everything in rows, as large as fits. See pack.c.
void board_pack(Frame *frame, Board *board, Box room, Point spare);

// The strip of blocks, and empty cells for the threads with their heading.
void board_draw_launch(Frame *frame, const Board *board, const char *threads_note);

// Where the threads have their cells.
static inline const CellView *board_threads(const Frame *frame, const Board *board) {
    return plan_subject(&frame->run->plan)->is_apart
               ? &board->threads
               : &board->sheets[plan_output(&frame->run->plan)].view;
}

static inline int board_count(const Frame *frame) {
    return frame->run->plan.buffer_count;
}

static inline Sheet *board_output(const Frame *frame, Board *board) {
    return &board->sheets[plan_output(&frame->run->plan)];
}

void board_paint(Frame *frame, const Sheet *sheet);

// The buffer's name, and the note if it fits, or with no note its legend.
void board_name(Frame *frame, const Sheet *sheet, const char *note);

// Numbers in the cells. `change` may be NULL, or alter a label; it is empty where no value is
// known.
typedef void (*Relabel)(const void *context, Dim3 cell, CellLabel *label);
void board_label(Frame *frame, const Sheet *sheet, Relabel change, const void *context);

// Empty cells, for what no kernel paints.
void board_blank(Frame *frame, const CellView *view, Color fill);

// A value as short as a cell needs it.
Word board_number(double value);
