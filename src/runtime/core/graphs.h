// CUDA graphs. While a stream is being captured, its work is not done, but kept as the nodes of a
// graph. A graph owns its nodes, and whoever is given a graph frees it.
#pragma once

#include "runtime/core/streams.h"

// Does one piece of work, such as a launch or a copy, in a stream. `data` describes the work.
typedef cudaError_t (*NodeWork)(Runtime *runtime, const void *data, StreamHandle stream);

// The two structs have the tags that CUDA's headers leave undefined, so a cudaGraph_t is a Graph *.
typedef struct CUgraphNode_st {
    NodeWork work; // NULL for an empty node
    void *data;
    size_t size;             // of `data`
    int index;               // in its graph
    ARRAY(int) dependencies; // the indices of the nodes that must run first
} GraphNode;

typedef struct CUgraph_st {
    ARRAY(GraphNode *) nodes;
    bool is_invalidated; // a call was made during its capture that is illegal there
} Graph;

// Every piece of a stream's work goes through here. It is done at once, unless the stream is being
// captured: then it becomes a node, with a copy of `data`.
cudaError_t graphs_submit(Runtime *runtime, StreamHandle stream, NodeWork work, const void *data,
                          size_t size);

cudaError_t graphs_begin_capture(Runtime *runtime, StreamHandle handle);
cudaError_t graphs_end_capture(Runtime *runtime, StreamHandle handle, Graph **result);

Graph *graphs_create(void);
Graph *graphs_clone(const Graph *graph);
void graphs_free(Graph *graph);

GraphNode *graphs_add_empty_node(Graph *graph);
void graphs_add_dependency(GraphNode *node, const GraphNode *earlier);

// Gives a node the work of another, which is left with the first one's old data.
void graphs_move_work(GraphNode *to, GraphNode *from);

// Whether the nodes can be put in order: every dependency exists, and they form no cycle.
bool graphs_can_run(const Graph *graph);

// Submits every node's work to a stream, and stops at the first that fails.
cudaError_t graphs_launch(Runtime *runtime, const Graph *graph, StreamHandle stream);
