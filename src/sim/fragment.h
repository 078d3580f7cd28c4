// How a warp holds the matrices of a tensor core's product. For `mma` the layouts are PTX's own.
// For `wmma` PTX leaves them open, and here each lane has adjacent cells: of a row, or for B of a
// column.
#pragma once

#include "sim/kernel.h"

enum { FRAGMENT_MOST_CELLS = 512 };
enum { FRAGMENT_FIRST_STORED = 3 }; // the first of a store's inputs that hold the fragment

typedef enum { MATRIX_A, MATRIX_B, MATRIX_C, MATRIX_D } MatrixRole; // D = A B + C

typedef struct {
    MatrixRole role;
    bool is_mma;
    PtxType type;
    int rows, columns, bytes; // `bytes` for each cell
    int per_lane, per_register;
    int registers; // 0 if the simulator has no such matrix; WMMA has its halves more than once
} Fragment;

Fragment fragment_of(const PtxInstruction *instruction, MatrixRole role);

// The matrix that a wmma.load or wmma.store moves.
Fragment fragment_moved(const PtxInstruction *instruction);

// Returns one of a lane's cells, numbered row by row. `index` is under `per_lane`.
int fragment_cell(const Fragment *fragment, int lane, int index);

// The bytes that each lane moves in one request of a load or a store.
int fragment_width(const Fragment *fragment);

// Returns the first element that a lane accesses in a request. Elements are numbered in memory
// order, in lines of fragment_line elements.
int fragment_element(const Fragment *fragment, int request, int lane);

static inline int fragment_line(const SimOp *op, const Fragment *fragment) {
    return op->source->modifiers & PTX_MOD(COL) ? fragment->rows : fragment->columns;
}

static inline int fragment_cell_of_element(const SimOp *op, const Fragment *fragment, int element) {
    return op->source->modifiers & PTX_MOD(COL)
               ? element % fragment->rows * fragment->columns + element / fragment->rows
               : element;
}
