// A node is a function and a copy of its argument, so this file needs to know nothing of launches
// or copies. A graph's nodes run one after another in one stream: each after its dependencies, and
// otherwise in the order in which they were added. So captured nodes need no dependencies at all.
#include "runtime/core/graphs.h"

#include <stdlib.h>

static GraphNode *add_node(Graph *graph, NodeWork work, const void *data, size_t size) {
    GraphNode *node = memory_alloc(1, sizeof *node);
    *node = (GraphNode){
        .work = work,
        .data = memory_alloc(1, size),
        .size = size,
        .index = graph->nodes.count,
    };
    if (size)
        memcpy(node->data, data, size);

    *ARRAY_PUSH(&graph->nodes) = node;
    return node;
}

Graph *graphs_create(void) {
    return memory_alloc(1, sizeof(Graph));
}

Graph *graphs_clone(const Graph *graph) {
    Graph *clone = graphs_create();
    for (int i = 0; i < graph->nodes.count; i++) {
        const GraphNode *original = graph->nodes.items[i];
        GraphNode *copy = add_node(clone, original->work, original->data, original->size);
        for (int j = 0; j < original->dependencies.count; j++)
            *ARRAY_PUSH(&copy->dependencies) = original->dependencies.items[j];
    }
    return clone;
}

void graphs_free(Graph *graph) {
    for (int i = 0; i < graph->nodes.count; i++) {
        GraphNode *node = graph->nodes.items[i];
        free(node->data);
        free(node->dependencies.items);
        free(node);
    }
    free(graph->nodes.items);
    free(graph);
}

GraphNode *graphs_add_empty_node(Graph *graph) {
    return add_node(graph, NULL, NULL, 0);
}

void graphs_add_dependency(GraphNode *node, const GraphNode *earlier) {
    *ARRAY_PUSH(&node->dependencies) = earlier->index;
}

// Gives one node the work of another. `from` gets the old data, so that it is freed with that node.
void graphs_move_work(GraphNode *to, GraphNode *from) {
    to->work = from->work;
    to->size = from->size;
    memory_swap(&to->data, &from->data, sizeof to->data);
}

// Does some work at once or, if its stream is being captured, adds it to that graph as a node.
cudaError_t graphs_submit(Runtime *runtime, StreamHandle stream, NodeWork work, const void *data,
                          size_t size) {
    const Stream *found = streams_find(runtime->streams, stream);
    if (!found || !found->capture) // the work deals with an invalid stream itself
        return work(runtime, data, stream);

    add_node(found->capture, work, data, size);
    return cudaSuccess;
}

cudaError_t graphs_begin_capture(Runtime *runtime, StreamHandle handle) {
    Stream *stream = streams_find(runtime->streams, handle);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (stream->capture)
        return cudaErrorIllegalState;
    if (stream->is_default) {
        runtime_blame(runtime, "The default stream can't be captured.",
                      "Make a stream with cudaStreamCreate, and launch in that.");
        return cudaErrorStreamCaptureUnsupported;
    }

    stream->capture = graphs_create();
    return cudaSuccess;
}

cudaError_t graphs_end_capture(Runtime *runtime, StreamHandle handle, Graph **result) {
    const Stream *stream = streams_find(runtime->streams, handle);
    if (!stream || !stream->capture)
        return cudaErrorIllegalState;

    // Other streams may have joined the capture, by waiting for an event.
    Graph *graph = stream->capture;
    streams_leave_capture(runtime->streams, graph);

    if (result && !graph->is_invalidated) {
        *result = graph;
        return cudaSuccess;
    }
    graphs_free(graph);
    if (result)
        *result = NULL;
    return cudaErrorStreamCaptureInvalidated;
}

typedef enum { NODE_UNSEEN, NODE_ON_PATH, NODE_SORTED } NodeMark;

// A topological sort by depth-first search.
typedef struct {
    const Graph *graph;
    NodeMark *marks; // by index
    int *sorted;
    int sorted_count;
} NodeSort;

// Adds a node to the sorted ones, after its dependencies. Returns false if that can't be done.
static bool sort_from(NodeSort *sort, int index) {
    if (index >= sort->graph->nodes.count)
        return false;
    if (sort->marks[index] != NODE_UNSEEN)
        return sort->marks[index] == NODE_SORTED;

    const GraphNode *node = sort->graph->nodes.items[index];
    sort->marks[index] = NODE_ON_PATH;
    for (int i = 0; i < node->dependencies.count; i++)
        if (!sort_from(sort, node->dependencies.items[i]))
            return false;

    sort->marks[index] = NODE_SORTED;
    sort->sorted[sort->sorted_count++] = index;
    return true;
}

// Returns the nodes' indices in an order in which they can run, or NULL if there is none. The
// caller frees them.
static int *sort_nodes(const Graph *graph) {
    NodeSort sort = {
        .graph = graph,
        .marks = memory_alloc((size_t)graph->nodes.count, sizeof(NodeMark)),
        .sorted = memory_alloc((size_t)graph->nodes.count, sizeof(int)),
    };
    bool is_possible = true;
    for (int i = 0; i < graph->nodes.count && is_possible; i++)
        is_possible = sort_from(&sort, i);

    free(sort.marks);
    if (is_possible)
        return sort.sorted;
    free(sort.sorted);
    return NULL;
}

bool graphs_can_run(const Graph *graph) {
    int *sorted = sort_nodes(graph);
    bool can_run = sorted != NULL;
    free(sorted);
    return can_run;
}

cudaError_t graphs_launch(Runtime *runtime, const Graph *graph, StreamHandle stream) {
    int count = graph->nodes.count;
    int *sorted = sort_nodes(graph);
    if (!sorted)
        return cudaErrorInvalidValue;

    cudaError_t error = cudaSuccess;
    for (int i = 0; i < count && !error; i++) {
        const GraphNode *node = graph->nodes.items[sorted[i]];
        if (node->work)
            error = graphs_submit(runtime, stream, node->work, node->data, node->size);
    }
    free(sorted);
    return error;
}
