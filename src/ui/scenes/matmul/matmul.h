// The kernels of the matmul scene. Those from MATMUL_COARSENED on are called rungs: successive
// optimisations of the textbook's tiled kernel.
#pragma once

#include "ui/scenes/scenes.h"

enum {
    MATMUL_NAIVE,
    MATMUL_TILED,
    MATMUL_SWAPPED,
    MATMUL_COARSENED,
    MATMUL_REGISTERS,
    MATMUL_VECTORIZED,
    MATMUL_PIPELINED,
    MATMUL_ASYNC,
    MATMUL_TENSOR,
    MATMUL_MMA,
    MATMUL_KERNELS
};

enum { MATMUL_A, MATMUL_B, MATMUL_C };

static inline bool matmul_is_rung(const Settings *settings) {
    return settings->kernel >= MATMUL_COARSENED;
}

static inline bool matmul_takes_halves(const Settings *settings) {
    return settings->kernel >= MATMUL_TENSOR;
}

// Returns a rung's launch with only `kernel`, `block`, `shared_bytes` and `shares` filled in.
Launch matmul_rung_launch(const Settings *settings);

// Returns a few words on what a kernel adds to the one before it in the ladder. The naive and tiled
// kernels have such words too.
const char *matmul_idea(int kernel);

// The naive or swapped kernel beside the tiled one: see comparison.c.
extern const Comparer matmul_comparer;

// Draws a card with the number of values that each of those two kernels loads, and cuts its space
// from the bottom of `column`.
void matmul_cut_traffic(Frame *frame, Box *column);

// The same with their modelled times. On a GPU, their measured speeds take the place of the loads.
void matmul_cut_times(Frame *frame, Box *column);

extern const View ladder_view, sweep_view;
