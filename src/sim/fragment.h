// How a warp holds the matrices of a tensor core's product. A *fragment* is a matrix whose cells
// are spread over the registers of all lanes. For `mma` the layouts are PTX's own. For `wmma` PTX
// leaves them open, and here each lane has adjacent cells: of a row, or for B of a column. A
// Fragment only describes the layout, and owns nothing.
#pragma once

#include "sim/kernel.h"

enum { FRAGMENT_MOST_CELLS = 512 };
enum { FRAGMENT_STRIDE_BYTES = 16 }; // in memory, the lines must be a multiple of this apart
enum { FRAGMENT_FIRST_STORED = 3 };  // the first of a store's inputs that hold the fragment

typedef enum { MATRIX_A, MATRIX_B, MATRIX_C, MATRIX_D } MatrixRole; // D = A B + C

typedef struct {
    MatrixRole role;
    bool is_mma;
    PtxType type;
    int rows, columns, bytes;   // `bytes` for each cell
    int per_lane, per_register; // cells
    int registers; // 0 if the simulator has no such matrix; WMMA has its halves more than once
} Fragment;

// Returns one of the four matrices of an mma or a wmma.mma.
Fragment fragment_of(const PtxInstruction *instruction, MatrixRole role);

// Returns the matrix that a wmma.load or wmma.store moves.
Fragment fragment_moved(const PtxInstruction *instruction);

// Returns one of a lane's cells, numbered row by row. `index` is under `per_lane`.
int fragment_cell(const Fragment *fragment, int lane, int index);

// Returns the bytes that each lane moves in one request of a load or a store.
int fragment_width(const Fragment *fragment);

// Returns the first element that a lane accesses in a request. Elements are numbered in memory
// order, in lines of fragment_line elements.
int fragment_element(const Fragment *fragment, int request, int lane);

// Returns the length of the lines in which a matrix lies in memory: its rows, or with .col its
// columns.
static inline int fragment_line(const SimOp *op, const Fragment *fragment) {
    return op->source->modifiers & PTX_MOD(COL) ? fragment->rows : fragment->columns;
}

// Returns the cell, numbered row by row, that an element in memory order is.
static inline int fragment_cell_of_element(const SimOp *op, const Fragment *fragment, int element) {
    if (!(op->source->modifiers & PTX_MOD(COL)))
        return element;
    return element % fragment->rows * fragment->columns + element / fragment->rows;
}
