// Finds a grid that stops short of data that the kernel's own guard would let in. All results are
// values.
#pragma once

#include "sim/block.h"

// An element that a block beyond the grid would use.
typedef struct {
    uint64_t buffer; // its address
    uint32_t offset;
    bool is_written;
} GridWitness;

enum { MOST_GRID_WITNESSES = 8 };

// It is zero if the guard lets no further block in.
typedef struct {
    int axis;   // 0 for x, 1 for y or 2 for z
    int blocks; // how many the guard lets in along it
    GridWitness witnesses[MOST_GRID_WITNESSES];
    int witness_count;
} ShortGrid;

// Tries blocks beyond the grid of a launch that has not run yet, and leaves memory as it was. The
// grid is short only if the launch itself then leaves one of the witnesses alone.
ShortGrid short_grid_probe(const SimLaunch *launch);

// Returns a sentence on how to cure a short grid. It is a constant.
const char *short_grid_advice(const ShortGrid *found, Dim3 grid, Dim3 block);
