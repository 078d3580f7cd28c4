// Usually each thread is drawn on the output's cell that it writes. If a launch's threads have no
// such cells, they are drawn *apart*: one panel has a cell for each block, and another has a cell
// for each thread of the selected block. Both panels are kept in the layout.
#pragma once

#include "ui/views/buffer_layout.h"

// These add the two panels, if the threads are drawn apart. `digits` are those of the values that
// the threads will show, and `note` is the one that their heading needs room for.
void layout_add_blocks(const Frame *frame, BufferLayout *layout);
void layout_add_threads(const Frame *frame, BufferLayout *layout, int digits, const char *note);

// Draws the blocks, and the heading and empty cells for the threads.
void layout_draw_launch(Frame *frame, const BufferLayout *layout, const char *threads_note);

// Returns the panel in which each thread has a cell: the output, unless the threads are drawn
// apart.
const BufferPanel *layout_threads(const Frame *frame, const BufferLayout *layout);

// Returns a thread's `nth` cell in that panel.
Dim3 layout_thread_cell(const BufferLayout *layout, const Launch *launch, LaunchThread thread,
                        int nth);

// Returns the number, in its block, of the thread that a cell of that panel belongs to.
int layout_thread_at(const BufferLayout *layout, const Launch *launch, Dim3 cell);
