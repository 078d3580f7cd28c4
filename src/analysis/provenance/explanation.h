// What a value graph says about one cell: what it was made from, or what it fed. The owner frees
// it. Its names belong to the launch's kernel and memory.
#pragma once

#include "analysis/provenance/formula.h"
#include "analysis/provenance/slice.h"

// A cell of global or constant memory.
typedef struct {
    int array; // its index in the explanation's `arrays`
    int64_t index;
    double value;
    SliceRole role;
    NodeId node;
} RelatedCell;

typedef ARRAY(RelatedCell) RelatedCells; // sorted by array and index

typedef enum { SHARED_UNWRITTEN, SHARED_COPY, SHARED_ZERO_FILL, SHARED_COMPUTED } SharedState;

typedef struct {
    double value;
    SharedState state;
    SliceRole role;
    bool is_halo; // it is in a tile of an input, but outside the part that the block writes
    int array;    // for a copy: the array that it came from, and its index there
    int64_t index;
} SharedCell;

// The writer's block, and its shared memory as the last values that matter were read from it.
typedef struct {
    SharedArrays arrays;
    SharedCell *cells[MOST_SHARED_ARRAYS];
    int lines[MOST_SHARED_ARRAYS];         // of the first store to each array that matters
    bool was_refilled[MOST_SHARED_ARRAYS]; // it has had other contents before
    RelatedCells outputs;
} BlockContents;

typedef struct {
    ARRAY(SimRegion) arrays;
    RelatedCells related; // the inputs; or for an input, the outputs that it fed
    int unset_count;      // of the shared cells that flow in, those that nothing had written
    int stray_count;      // the loads out of bounds that flow in
    // The rest is for a cell that was written.
    int64_t block;
    int thread, barriers;
    const SimOp *store;
    Fold fold;
    Formula formula;
    BlockContents contents;
} Explanation;

// Explains a slice's root, which is a store. `shared` may be NULL, to leave out `contents`.
Explanation explanation_of_store(const ValueGraph *graph, const Slice *slice,
                                 const SharedArrays *shared);

// Explains the one input of a graph that has only the values which depend on it. The contents are
// those of `block`, and have only such values too.
Explanation explanation_of_input(const ValueGraph *graph, const SharedArrays *shared,
                                 int64_t block);
void explanation_free(Explanation *explanation);

Text explanation_name(const Explanation *explanation, const RelatedCell *cell);

// Lists the related cells that have a role: "in[0] to in[13]", or "6 cells of A and 9 of B". It is
// empty if there is none.
Text explanation_list(const Explanation *explanation, SliceRole role);

// Says what a written cell was made from: "the sum of in[0] to in[13]".
Text explanation_sentence(const Explanation *explanation);
