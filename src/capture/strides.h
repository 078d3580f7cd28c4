// How far apart a buffer's accesses are: from thread to thread, from turn to turn of a loop, and
// from block to block. One of those distances is nearly always the length of a row.
#pragma once

#include "records/capture_record.h"

// The first block, and its neighbours along x and along y.
enum { STRIDES_BLOCKS = 3, STRIDES_MOST_OPS = 8 };

// Offsets have 1 added, so that 0 is none.
typedef struct {
    const SimOp *op;
    int64_t firsts[STRIDES_BLOCKS][SIM_MOST_BLOCK_THREADS]; // by thread
    int thread, turns;                                      // the first to come, in the first block
    int64_t series[3];                                      // and its first offsets
} Seen;

// Zero is empty.
typedef struct {
    Seen seen[STRIDES_MOST_OPS];
    int count;
} Strides;

void strides_note(Strides *strides, const SimAccess *access, int lane, int block);

// In elements, of which the buffer has `count`. 0 if it seems to have no rows.
int strides_row_length(const Strides *strides, const CaptureRecord *launch, int bytes, int count);

// Whether each thread has made one store, to the cell under it.
bool strides_are_own_cells(const Strides *strides, Dim3 block, int bytes, int cols);
