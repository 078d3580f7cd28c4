// The kernels of the matmul scene, and the rungs that lead on from the textbook's tile.
#pragma once

#include "scenes/scenes.h"

enum {
    MATMUL_NAIVE,
    MATMUL_TILED,
    MATMUL_SWAPPED,
    MATMUL_COARSENED,
    MATMUL_REGISTERS,
    MATMUL_VECTORIZED,
    MATMUL_PIPELINED,
    MATMUL_TENSOR,
    MATMUL_KERNELS
};

enum { MATMUL_A, MATMUL_B, MATMUL_C };

static inline bool matmul_is_rung(const Settings *settings) {
    return settings->kernel >= MATMUL_COARSENED;
}

// The kernel, block and shares alone.
Launch matmul_rung_launch(const Settings *settings);

// What it adds to the one before, in a few words. The ladder's naive and tiled kernels have one
// too.
const char *matmul_idea(int kernel);

// The naive or swapped kernel beside the tiled one: see comparison.c.
extern const Comparer matmul_comparer;

// A card with the values that those two load. It takes its room from the bottom of the column.
void matmul_cut_traffic(Frame *frame, Box *column);

extern const View ladder_view, sweep_view;
