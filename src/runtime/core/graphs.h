// CUDA graphs, as data: pieces of work, and the edges that order them. The Runtime owns the graphs,
// and a graph owns its nodes. graph_capture.h makes one from a stream's calls, and dispatch.h runs
// one.
#pragma once

#include "runtime/core/streams.h"

// Does one piece of work, such as a launch or a copy, in a stream. `data` describes the work.
typedef cudaError_t (*NodeWork)(Runtime *runtime, const void *data, StreamHandle stream);

typedef struct {
    NodeWork run; // NULL for an empty node
    const void *data;
    size_t size;      // of `data`
    bool uses_memory; // it reads or writes bytes, which an earlier host function may use too
} WorkOrder;

// The two structs have the tags that CUDA's headers leave undefined, so a cudaGraph_t is a Graph *.
typedef struct CUgraphNode_st {
    WorkOrder work;        // its data is the node's own copy
    Site site;             // of the call that added it
    uint64_t graph_number; // of its graph
    int index;             // in its graph
    NodeSet dependencies;  // the nodes that must run first
} GraphNode;

// What is known of a capture while it lasts.
typedef struct {
    StreamHandle origin; // the stream in which it began; 0 once it has ended
    const Caller *caller;
    enum cudaStreamCaptureMode mode;
    uint64_t site;
    bool is_invalidated; // a call was made that is illegal during it
} OpenCapture;

typedef struct CUgraph_st {
    ARRAY(GraphNode *) nodes;
    uint64_t number; // from 1; an executable graph has that of the graph that it was made from
    bool is_captured;
    OpenCapture capture;

    bool is_executable;       // the fields below are only for such a graph
    bool frees_on_launch;     // each launch first frees what the last one left allocated
    VectorClock *last_launch; // the next launch is ordered after this
    ARRAY(int) branch_lanes;  // the lanes that its launches run in, beside their stream's
} Graph;

typedef struct Graphs {
    ARRAY(Graph *) all;
    uint64_t last_number;
    uint64_t launch_count;
    int open_captures;
    bool has_failed; // a capture or an instantiation has been reported, and gave no graph
} Graphs;

Graphs *graphs_open(void);
void graphs_close(Graphs *graphs);

Graph *graphs_create(Graphs *graphs);
Graph *graphs_clone(Graphs *graphs, const Graph *graph);
void graphs_free(Graphs *graphs, Graph *graph);

// Whether a pointer, which may be anything, is to a graph that has not been freed.
bool graphs_exists(const Graphs *graphs, const Graph *graph);

// Whether a pointer, which may be anything, is to one of a graph's nodes.
bool graphs_has_node(const Graph *graph, const GraphNode *node);

// These two copy the work's data.
GraphNode *graphs_add_node(Graph *graph, WorkOrder work, const Site *site);
void graphs_set_work(GraphNode *node, WorkOrder work);

// Adds a node's index to a set, and returns false if it was there already.
bool graphs_add_to_set(NodeSet *set, int index);

// Whether two graphs have as many nodes, and the same edges between them.
bool graphs_have_same_edges(const Graph *a, const Graph *b);

// Returns the nodes' indices, each after its dependencies and otherwise in the order in which they
// were added. The caller frees them. Returns NULL if the edges form a cycle.
int *graphs_sort(const Graph *graph);
