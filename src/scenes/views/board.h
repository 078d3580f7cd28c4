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
    int tile;            // the side of the tiles to show on an input, or 0
    float heading_width; // if that is more than its own
} Sheet;

struct Board {
    Sheet sheets[PLAN_MOST_BUFFERS]; // by buffer
    Box spare;
};

Board board_open(Frame *frame, Box room, Point spare);

// For scenes with nothing better: the spare box, and under it the buffers one above another.
void board_stack(Frame *frame, Board *board, Box room, Point spare);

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
