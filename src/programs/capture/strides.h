// Measures how far apart a buffer's accesses are: between threads, between iterations of a loop,
// and between blocks. One of those strides is nearly always the length of a row.
#pragma once

#include "runtime/records/capture_record.h"

// Four blocks are watched: the first block, and its neighbours along x, y and z.
enum { STRIDES_BLOCKS = 4, STRIDES_MOST_OPS = 8 };

// The accesses that one instruction makes to a buffer. Each byte offset is stored plus 1, so that 0
// means no access.
typedef struct {
    const SimOp *op;
    int64_t firsts[STRIDES_BLOCKS][SIM_MOST_BLOCK_THREADS]; // each thread's first offset
    int thread, turns; // the first thread to make the access, and its number of `series` entries
    int64_t series[3]; // that thread's first offsets, in the first block
} Seen;

// The accesses to one buffer, by instruction. It is empty when zeroed.
typedef struct {
    Seen seen[STRIDES_MOST_OPS];
    int count;
} Strides;

void strides_note(Strides *strides, const SimAccess *access, int lane, int block);

// Guesses the row length, in elements, of a buffer that has `count` elements of `bytes` each.
// Returns 0 if the buffer seems to have no rows.
int strides_row_length(const Strides *strides, const CaptureRecord *launch, int bytes, int count);

// Guesses how many rows make a layer, in a buffer whose rows have `cols` elements. Returns 0 if the
// buffer seems to have no layers.
int strides_layer_rows(const Strides *strides, const CaptureRecord *launch, int bytes, int count,
                       int cols);

// Returns 3 or 4 if neighbouring threads use that many bytes each, as they do for the channels of
// pixels. Otherwise returns 0.
int strides_channels(const Strides *strides);

// Whether each watched thread accessed only one cell, once: the cell at the thread's own x and y in
// the grid.
bool strides_are_own_cells(const Strides *strides, Dim3 block, int bytes, int cols);
