// The layout of WMMA's 16x16 fragments, which PTX leaves open. Here each lane holds eight adjacent
// cells of a row, and a fragment of halves holds them twice.
#pragma once

#include "sim/kernel.h"

enum {
    FRAGMENT_SIDE = 16,
    FRAGMENT_CELLS = FRAGMENT_SIDE * FRAGMENT_SIDE,
    FRAGMENT_WORDS = 8, // registers
    FRAGMENT_LANE_CELLS = FRAGMENT_CELLS / WARP_SIZE,
    FRAGMENT_FIRST_STORED = 3 // the first of a store's inputs that hold the fragment
};

// Returns the first element that a lane accesses in a request. Elements are numbered in memory
// order.
static inline int fragment_element(const SimOp *op, int request, int lane) {
    if (op->source->type == PTX_F16)
        return lane % FRAGMENT_SIDE * FRAGMENT_SIDE + lane / FRAGMENT_SIDE * 8;
    return (lane / 4 + request % 2 * 8) * FRAGMENT_SIDE + lane % 4 * 2 + request / 2 * 8;
}

// Returns an element's cell, counted row by row.
static inline int fragment_cell(const SimOp *op, int element) {
    return op->source->modifiers & PTX_MOD(COL)
               ? element % FRAGMENT_SIDE * FRAGMENT_SIDE + element / FRAGMENT_SIDE
               : element;
}
