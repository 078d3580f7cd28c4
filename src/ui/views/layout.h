// A launch's arrays as a scene has arranged them on the page.
#pragma once

#include "analysis/shared_arrays.h"
#include "ui/views/panel.h"

enum { LAYOUT_MOST_EXTRAS = MOST_SHARED_ARRAYS + 1 };

// layout_begin describes the buffers. A view may then change and add panels, before layout_arrange
// has the scene place them.
struct BufferLayout {
    BufferPanel panels[PLAN_MOST_BUFFERS];  // by buffer
    BufferPanel extras[LAYOUT_MOST_EXTRAS]; // the shared arrays, in order, and then any other
    int extra_count;
    BufferPanel blocks, threads; // hidden unless the threads are drawn apart and these are wanted
    bool magnifies;              // the view will ask for lenses
    float stage_gap;             // between inputs, shared memory and outputs; 0 for the usual
    Box spare;
    float score;             // how well layout_pack could show the arrays
    Box stages[STAGE_COUNT]; // the box around each stage's panels; empty unless layout_pack made
                             // them
};

BufferLayout layout_begin(Frame *frame);

// If the launch's threads are drawn apart, these add its blocks, and the threads of one block.
// `digits` are those of the values that the threads will show.
void layout_add_blocks(const Frame *frame, BufferLayout *layout);
void layout_add_threads(const Frame *frame, BufferLayout *layout, int digits, const char *note);

// Adds a shared array, in the colour of a buffer, or in none if that is -1.
void layout_add_shared(const Frame *frame, BufferLayout *layout, const SharedArray *array,
                       int buffer);

// `spare` asks for an empty box of that size.
void layout_arrange(Frame *frame, BufferLayout *layout, Box room, Point spare);

// Where the cards go. In a band below the picture, the source is beside the others. In a column it
// is above them, and `source` is empty: it has what they leave of `others`.
typedef struct {
    Box source, others;
} CardBoxes;

// Arranges the layout beside a column of cards, or above a band of them if the source is short and
// that shows the arrays better. `cards` has a bit for each kind, and `height` is what those other
// than the source need.
CardBoxes layout_arrange_with_cards(Frame *frame, BufferLayout *layout, Excerpt source,
                                    unsigned cards, float height);

// Begins and arranges a layout of the buffers alone.
BufferLayout layout_open(Frame *frame, Box room, Point spare);

// The usual `arrange` hook, which follows the flow of the data. See pack.c.
void layout_pack(Frame *frame, BufferLayout *layout, Box room, Point spare);

// Places some panels in the same way. Returns the box that they fill.
Box layout_pack_panels(Frame *frame, BufferPanel *const *panels, int count, Box room);

// Arranges three buffers as a matrix product: A on the left, B above, and C where A's rows meet B's
// columns. The corner above A has the extras, or else the spare box. See product.c.
void layout_product(Frame *frame, BufferLayout *layout, Box room, Point spare, const int abc[3]);

// Draws the blocks, and the heading and empty cells for the threads.
void layout_draw_launch(Frame *frame, const BufferLayout *layout, const char *threads_note);

// Returns the panel in which each thread has a cell: the output, unless the threads are drawn
// apart.
static inline const BufferPanel *layout_threads(const Frame *frame, const BufferLayout *layout) {
    return plan_main_launch(&frame->run->plan)->is_apart
               ? &layout->threads
               : &layout->panels[plan_output(&frame->run->plan)];
}

// These convert between a thread and its `nth` cell in that panel.
Dim3 layout_thread_cell(const BufferLayout *layout, const Launch *launch, LaunchThread thread,
                        int nth);
int layout_thread_at(const BufferLayout *layout, const Launch *launch, Dim3 cell);

static inline int layout_count(const Frame *frame) {
    return frame->run->plan.buffer_count;
}

static inline BufferPanel *layout_output(const Frame *frame, BufferLayout *layout) {
    return &layout->panels[plan_output(&frame->run->plan)];
}
