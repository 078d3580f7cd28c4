// A launch's buffers as a scene has arranged them on the page.
#pragma once

#include "views/cells.h"

enum { PANEL_HEADING = 42 };

typedef struct {
    CellView view;
    Color color;
    PaintScale scale;    // the colour scale, for a buffer of numbers
    const char *painter; // for any other buffer: a kernel of paint.cu, whose last argument is `how`
    LaunchArg how;
    int tile;                 // the side of the tiles to show on an input, or 0
    const char *const *names; // names to show in place of the values 0, 1 and so on, or NULL
    float heading_width;      // the heading's width, if it may be wider than the cells
    Word note;                // shown in the heading if the view passes an empty note
} BufferPanel;

struct BufferLayout {
    BufferPanel panels[PLAN_MOST_BUFFERS]; // by buffer
    float least_widths[PLAN_MOST_BUFFERS]; // for layout_pack: the width that each heading needs
    Box spare;
    CellView blocks, threads; // laid out only if the threads are drawn apart and these are wanted
    bool wants_blocks, wants_threads;
};

BufferLayout layout_open(Frame *frame, Box room, Point spare);

// Like layout_open, but if the launch's threads are drawn apart it also lays out a strip of the
// blocks and, if `wants_threads` is set, the threads of the block in focus.
BufferLayout layout_open_with_launch(Frame *frame, Box room, Point spare, bool wants_threads);

// The default `arrange` hook, which puts everything in rows, as large as fits. See pack.c.
void layout_pack(Frame *frame, BufferLayout *layout, Box room, Point spare);

// Draws the strip of blocks, and the heading and empty cells for the threads.
void layout_draw_launch(Frame *frame, const BufferLayout *layout, const char *threads_note);

// Returns the view in which each thread has a cell: the output, unless the threads are drawn apart.
static inline const CellView *layout_threads(const Frame *frame, const BufferLayout *layout) {
    return plan_main_launch(&frame->run->plan)->is_apart
               ? &layout->threads
               : &layout->panels[plan_output(&frame->run->plan)].view;
}

static inline int layout_count(const Frame *frame) {
    return frame->run->plan.buffer_count;
}

static inline BufferPanel *layout_output(const Frame *frame, BufferLayout *layout) {
    return &layout->panels[plan_output(&frame->run->plan)];
}

void panel_paint(Frame *frame, const BufferPanel *panel);

// Draws a panel's heading: the buffer's name, and then the note if it fits. If `note` is NULL, the
// colour legend is drawn in its place.
void panel_name(Frame *frame, const BufferPanel *panel, const char *note);

// panel_label writes each cell's value in the cell. `change` may be NULL, or a callback that alters
// each label. The label is empty where no value is known.
typedef void (*Relabel)(const void *context, Dim3 cell, CellLabel *label);
void panel_label(Frame *frame, const BufferPanel *panel, Relabel change, const void *context);

// Draws a grid of empty cells, for a view that no kernel paints.
void layout_blank(Frame *frame, const CellView *view, Color fill);

// Formats a value for a cell, with at most one decimal.
Word panel_number(double value);
