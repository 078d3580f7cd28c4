// A backward slice: the nodes of a value graph that one node was made from. Its owner frees it.
#pragma once

#include "analysis/provenance/graph.h"

// How a node takes part. A value that flows into the result may also have chosen something.
typedef enum { SLICE_NONE, SLICE_CHOSE, SLICE_FLOWS } SliceRole;

// What the result is of its inputs, where a word can say it.
typedef enum { FOLD_OTHER, FOLD_COPY, FOLD_SUM, FOLD_MAX, FOLD_MIN } Fold;

typedef struct {
    NodeId root;
    uint8_t *roles; // by node, for all of the graph
    Fold fold;
} Slice;

Slice slice_backward(const ValueGraph *graph, NodeId root);

// The nodes that were made from any of the graph's inputs. It has no root.
Slice slice_forward(const ValueGraph *graph);
void slice_free(Slice *slice);

// Whether it needs arithmetic that the tracer left out.
static inline bool slice_is_partial(const Slice *slice) {
    return slice->roles[SKIPPED_NODE] != SLICE_NONE;
}
