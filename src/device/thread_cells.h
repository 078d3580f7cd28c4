// Says which cells of the picture belong to which threads of a launch.
//
// Usually a thread has the output's cell at its own x, y and z in the grid. A Launch may say
// otherwise: its x and y may be swapped, each thread may have a tile of several cells, or its
// threads may have no cells in the output at all. They are then drawn *apart*, in cells of their
// own.
#pragma once

#include "device/launch.h"

// Returns the size, in cells, of the *patch*: the part of the picture that one block covers.
Dim3 launch_patch(const Launch *launch);

// Returns the size, in cells, that the whole grid covers.
Dim3 launch_extent(const Launch *launch);

// Returns the thread that a cell belongs to.
LaunchThread launch_thread_at(const Launch *launch, Dim3 cell);

int launch_cells_per_thread(const Launch *launch);

// These convert between a cell and its number among its thread's cells, which count from 0, row by
// row.
Dim3 launch_nth_cell(const Launch *launch, LaunchThread thread, int nth);
int launch_nth_of(const Launch *launch, Dim3 cell);

// Returns a thread's first cell.
static inline Dim3 launch_cell_of(const Launch *launch, LaunchThread thread) {
    return launch_nth_cell(launch, thread, 0);
}
