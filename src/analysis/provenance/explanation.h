// What a value graph says about one cell: what it was made from, or what it fed. The owner frees
// it. Its names belong to the launch's kernel and memory.
#pragma once

#include "analysis/provenance/block_contents.h"
#include "analysis/provenance/formula.h"

typedef struct {
    ARRAY(SimRegion) arrays; // a copy of the graph's, so that the graph can be freed
    RelatedCells related;    // the inputs; or for an input, the outputs that it fed
    int unset_count;         // of the shared cells that flow in, those that nothing had written
    int stray_count;         // the loads out of bounds that flow in
    int64_t block;           // the block that `contents` describes
    BlockContents contents;

    // The rest is for a cell that was written, by a thread of that block.
    int thread;
    int barriers; // how many the block had passed
    const SimOp *store;
    Fold fold;
    Formula formula;
} Explanation;

// Explains a slice's root, which is a store. `shared` may be NULL, to leave out `contents`.
Explanation explanation_of_store(const ValueGraph *graph, const Slice *slice,
                                 const SharedArrays *shared);

// Explains the one input of a graph that has only the values which depend on it. The contents are
// those of `block`, and have only such values too.
Explanation explanation_of_input(const ValueGraph *graph, const SharedArrays *shared,
                                 int64_t block);
void explanation_free(Explanation *explanation);

// Returns a name such as "in[7]" or "A[row 5][col 6]".
Text explanation_name(const Explanation *explanation, const RelatedCell *cell);

// Lists the related cells that have a role: "in[0] to in[13]", or "6 cells of A and 9 of B". It is
// empty if there is none.
Text explanation_list(const Explanation *explanation, SliceRole role);

// Says what a written cell was made from: "the sum of in[0] to in[13]".
Text explanation_sentence(const Explanation *explanation);
