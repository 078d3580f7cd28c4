// What the checks know about each kernel of kernels/paint.cu: how to fill an array for it, what its
// last argument is, and which colour it should give a cell. paint.c runs them.
#pragma once

#include "frontends/selftest/harness.h"
#include "kernels/paint.h"

// Every painted array has this size in cells, and is taken to have been written by this grid of
// blocks. The blocks overhang both of its edges, and each has one whole warp and a part of another.
enum {
    PAINTED_COLS = 37,
    PAINTED_ROWS = 23,
    PAINTED_BLOCK_COLS = 8,
    PAINTED_BLOCK_ROWS = 5,
    PAINTED_GRID_COLS = 5,
    PAINTED_GRID_ROWS = 5,
};

// How an array is to be painted. Each kernel uses only some of this.
typedef struct {
    PtxShape element;
    int channels;       // for paint_channels, the elements in a cell
    PaintScale scale;   // for paint_numbers and paint_legend
    PaintOwners owners; // for paint_owners
} PaintRecipe;

typedef struct {
    const char *kernel;

    // Gives a cell a random value. This is NULL for a kernel that reads no array.
    void (*fill)(Selftest *test, const PaintRecipe *recipe, void *cells, int cell);

    // Returns the kernel's last argument, which says how to paint. This is NULL if it has none.
    LaunchArg (*last_argument)(const PaintRecipe *recipe);

    // Whether a cell has been given the right colour.
    bool (*is_right)(const PaintRecipe *recipe, const void *cells, int cell, uint32_t color);
} Painter;

extern const Painter numbers_painter;  // a number in each cell, coloured by a scale
extern const Painter channels_painter; // red, green and blue as numbers in each cell
extern const Painter legend_painter;   // the scale itself, from left to right
extern const Painter pixels_painter;   // a finished colour in each cell
extern const Painter owners_painter;   // an Owner in each cell: the thread that wrote it

// Returns the number of the block that a cell lies in.
static inline int painted_block_at(int col, int row) {
    return row / PAINTED_BLOCK_ROWS * PAINTED_GRID_COLS + col / PAINTED_BLOCK_COLS;
}
