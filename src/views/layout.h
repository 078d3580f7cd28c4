// A launch's buffers as a scene has arranged them on the page.
#pragma once

#include "views/cells.h"

enum { PANEL_HEADING = 42 };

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
} BufferPanel;

struct BufferLayout {
    BufferPanel panels[PLAN_MOST_BUFFERS]; // by buffer
    float least_widths[PLAN_MOST_BUFFERS]; // for layout_pack, which their headings need
    Box spare;
    CellView blocks, threads; // where a launch's threads are apart, and these were asked for
    bool wants_blocks, wants_threads;
};

BufferLayout layout_open(Frame *frame, Box room, Point spare);

// The same with the strip of blocks, and the focus block's threads if wanted.
BufferLayout layout_open_with_launch(Frame *frame, Box room, Point spare, bool wants_threads);

// For scenes with no arrangement of their own: everything in rows, as large as fits. See pack.c.
void layout_pack(Frame *frame, BufferLayout *layout, Box room, Point spare);

// The strip of blocks, and empty cells for the threads with their heading.
void layout_draw_launch(Frame *frame, const BufferLayout *layout, const char *threads_note);

// Where the threads have their cells.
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

// The buffer's name, and the note if it fits, or with no note its legend.
void panel_name(Frame *frame, const BufferPanel *panel, const char *note);

// Numbers in the cells. `change` may be NULL, or alter a label; it is empty where no value is
// known.
typedef void (*Relabel)(const void *context, Dim3 cell, CellLabel *label);
void panel_label(Frame *frame, const BufferPanel *panel, Relabel change, const void *context);

// Empty cells, for what no kernel paints.
void layout_blank(Frame *frame, const CellView *view, Color fill);

// A value as short as a cell needs it.
Word panel_number(double value);
