// Describes one block for an explanation: the cells that it wrote, and what its shared memory held
// when the values that matter were read from it. The owner frees a BlockContents.
#pragma once

#include "analysis/provenance/related_cells.h"

typedef enum { SHARED_UNWRITTEN, SHARED_COPY, SHARED_ZERO_FILL, SHARED_COMPUTED } SharedState;

typedef struct {
    double value;
    SharedState state;
    SliceRole role;
    bool is_halo; // it is in a tile of an input, but outside the part that the block writes
    int array;    // for a copy: the array that it came from, and its index there
    int64_t index;
} SharedCell;

typedef struct {
    SharedArrays arrays;
    // These three are indexed like `arrays`.
    SharedCell *cells[MOST_SHARED_ARRAYS];
    int lines[MOST_SHARED_ARRAYS];         // the line of the first store to it that matters
    bool was_refilled[MOST_SHARED_ARRAYS]; // it has had other contents before
    RelatedCells outputs;                  // the cells of global memory that the block wrote
} BlockContents;

// Describes a block, whose shared arrays are `shared`. The values that matter are the slice's.
BlockContents block_contents_find(const ValueGraph *graph, const Slice *slice,
                                  const SharedArrays *shared, int64_t block);
void block_contents_free(BlockContents *contents);
