// A *layout* is all the panels of a launch, as a scene has arranged them on the page. It is a plain
// value, which a view makes anew for each frame.
//
// layout_begin describes the buffers. A view may then change and add panels, before layout_arrange
// has the scene place them.
#pragma once

#include "analysis/shared_arrays.h"
#include "ui/views/buffer_panel.h"

enum { LAYOUT_MOST_EXTRAS = MOST_SHARED_ARRAYS + 1 };

struct BufferLayout {
    BufferPanel panels[PLAN_MOST_BUFFERS];  // by buffer
    BufferPanel extras[LAYOUT_MOST_EXTRAS]; // the shared arrays, in order, and then any other
    int extra_count;
    BufferPanel blocks, threads; // hidden unless they have been added: see launch_panels.h

    // A view may set these before the layout is arranged.
    bool magnifies;  // the view will ask for lenses
    float stage_gap; // between inputs, shared memory and outputs; 0 for the usual

    // Arranging sets these. Only layout_pack sets the last two.
    Box spare;               // an empty box among the panels, if the view asked for one
    float score;             // how well the arrays are shown; higher is better
    Box stages[STAGE_COUNT]; // the box around each stage's panels
};

BufferLayout layout_begin(Frame *frame);

// Adds a shared array, in the colour of a buffer, or in blue if `buffer` is -1.
void layout_add_shared(const Frame *frame, BufferLayout *layout, const SharedArray *array,
                       int buffer);

// Has the scene place the panels in `room`. `spare` asks for an empty box of that size among them.
void layout_arrange(Frame *frame, BufferLayout *layout, Box room, Point spare);

// Begins and arranges a layout of the buffers alone.
BufferLayout layout_open(Frame *frame, Box room, Point spare);

// Returns the number of `panels` that are in use.
static inline int layout_count(const Frame *frame) {
    return frame->run->plan.buffer_count;
}

static inline BufferPanel *layout_output(const Frame *frame, BufferLayout *layout) {
    return &layout->panels[plan_output(&frame->run->plan)];
}
