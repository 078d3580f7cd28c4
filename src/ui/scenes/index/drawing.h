// What the parts of the index scene share as they draw a frame: the launch's shape, how its cells
// are coloured, and the selected thread. It is all plain data.
#pragma once

#include "kernels/owner.h"
#include "ui/views/cells.h"

// The plan's only buffer. In each of its cells, the kernel has written an Owner.
enum { INDEX_OWNERS };

typedef struct {
    Frame *frame;
    Dim3 size, block, grid;
    Dim3 extent;       // the cells that the grid covers, with those past the picture's edge
    int dimensions;    // how many of x, y and z the picture or the block uses
    PaintOwners paint; // the painting kernel's argument; its `show` says what the colours mean
} IndexDrawing;

// The thread that is under the pointer, or else marked.
typedef struct {
    Dim3 cell;          // the cell that it has, or would have if the picture were larger
    Dim3 block, thread; // its blockIdx and threadIdx
    int warp, lane;
    int lane_count; // the threads in its warp: fewer than 32 if the block ends there
    bool is_inside; // its cell is in the picture, so it is not idle

    // These come from the kernel's output, and so are known only once its block has run.
    bool is_known;
    unsigned element;       // the index that it worked out, if `is_inside`
    SimLanes working_lanes; // the lanes of its warp that are not idle
} SelectedThread;

IndexDrawing index_drawing_of(Frame *frame);
SelectedThread index_selected_thread(const IndexDrawing *drawing);

// Returns the cell of one lane of the selected thread's warp.
Dim3 index_cell_of_lane(const IndexDrawing *drawing, const SelectedThread *selected, int lane);

// These return the colours of a warp whose lanes all work, and of one that has some idle lanes.
Color index_full_color(const Theme *theme);
Color index_divergent_color(const Theme *theme);
