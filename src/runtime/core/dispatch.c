// A graph's nodes run one after another, but only its edges count as ordering them. So the graph is
// cut into *chains*, in which each node depends on the one before. The first chain runs in the
// launch's stream, and each other one in a *branch*: a stream that is made for the launch. An edge
// between two chains is then like an event that one records and the other waits for.
#include "runtime/core/dispatch.h"

#include "runtime/core/graph_capture.h"
#include "runtime/core/host_functions.h"
#include "runtime/core/order.h"
#include "runtime/core/waits.h"

#include <stdlib.h>

// Work is done at once, so the host functions that come before it must have run by then.
static cudaError_t run_now(Runtime *runtime, StreamHandle handle, const WorkOrder *work) {
    runtime->caller->has_slept = false;
    const Stream *stream = streams_find(runtime->streams, handle);
    if (stream && work->uses_memory && host_functions_are_due(runtime)) {
        VectorClock *before = order_before_work(runtime, stream);
        host_functions_run_before(runtime, before);
        vector_clock_clear(&before);
    }

    // Another thread may have destroyed the stream meanwhile.
    if (!streams_use(runtime, handle))
        return cudaErrorInvalidResourceHandle;
    return work->run(runtime, work->data, handle);
}

cudaError_t dispatch_order(Runtime *runtime, StreamHandle handle, WorkOrder work) {
    Stream *stream;
    cudaError_t error = graph_capture_check_stream(runtime, handle, &stream);
    if (error)
        return error;
    if (!stream->capture.graph)
        return run_now(runtime, handle, &work);

    graph_capture_add(runtime, stream, work);
    return cudaSuccess;
}

cudaError_t dispatch_work(Runtime *runtime, StreamHandle handle, NodeWork run, const void *data,
                          size_t size) {
    WorkOrder work = {.run = run, .data = data, .size = size, .uses_memory = true};
    return dispatch_order(runtime, handle, work);
}

typedef struct {
    int chain;
    bool is_continued; // a later node follows it in its chain
    OrderMark end;     // where its chain stands once it has run
} NodeRun;

typedef struct {
    Runtime *runtime;
    Graph *graph;
    int *sorted;
    NodeRun *nodes;              // by index
    ARRAY(StreamHandle) streams; // by chain
} GraphRun;

// Puts each node behind the first of its dependencies that ends a chain, or else in a new chain.
// Returns the number of chains.
static int cut_into_chains(const GraphRun *run) {
    int chains = 0;
    for (int i = 0; i < run->graph->nodes.count; i++) {
        const NodeSet *earlier = &run->graph->nodes.items[run->sorted[i]]->dependencies;
        NodeRun *before = NULL;
        for (int j = 0; j < earlier->count && !before; j++)
            if (!run->nodes[earlier->items[j]].is_continued)
                before = &run->nodes[earlier->items[j]];

        run->nodes[run->sorted[i]].chain = before ? before->chain : chains++;
        if (before)
            before->is_continued = true;
    }
    return chains;
}

// Makes a chain wait for a mark.
static void follow(const GraphRun *run, int chain, OrderMark mark) {
    Stream *stream = streams_find(run->runtime->streams, run->streams.items[chain]);
    if (stream)
        order_stream_waits(run->runtime, stream, mark);
}

// Returns where a chain stands. The caller clears the mark's clock.
static OrderMark mark_of(const GraphRun *run, int chain) {
    Stream *stream = streams_find(run->runtime->streams, run->streams.items[chain]);
    return stream ? order_mark(run->runtime, stream) : (OrderMark){0};
}

// A graph's launches never overlap, even in different streams. So they can share branches' lanes.
static void open_branches(GraphRun *run, int chains) {
    Graph *graph = run->graph;
    follow(run, 0, (OrderMark){.lane = HOST_LANE, .clock = graph->last_launch});
    OrderMark start = mark_of(run, 0);

    for (int chain = 1; chain < chains; chain++) {
        if (graph->branch_lanes.count < chain)
            ARRAY_PUSH(&graph->branch_lanes);

        Streams *streams = run->runtime->streams;
        StreamHandle handle = streams_create(streams, cudaStreamNonBlocking, LOWEST_PRIORITY);
        Stream *branch = streams_find(streams, handle);
        branch->is_branch = true;
        branch->lane = graph->branch_lanes.items[chain - 1];
        vector_clock_join(&branch->clock, start.clock);
        *ARRAY_PUSH(&run->streams) = handle;
    }
    vector_clock_clear(&start.clock);
}

static void close_branches(const GraphRun *run) {
    Graph *graph = run->graph;
    for (int chain = 1; chain < run->streams.count; chain++) {
        OrderMark end = mark_of(run, chain);
        follow(run, 0, end);
        graph->branch_lanes.items[chain - 1] = end.lane;
        vector_clock_clear(&end.clock);
        streams_discard(run->runtime->streams, run->streams.items[chain]);
    }

    vector_clock_clear(&graph->last_launch);
    graph->last_launch = mark_of(run, 0).clock;
}

// A finding about a node stands at the line that added it.
static cudaError_t run_node(const GraphRun *run, const GraphNode *node) {
    Caller *caller = run->runtime->caller;
    NodeRun *own = &run->nodes[node->index];
    caller->site = &node->site;
    for (int i = 0; i < node->dependencies.count; i++)
        follow(run, own->chain, run->nodes[node->dependencies.items[i]].end);

    cudaError_t error = cudaSuccess;
    if (node->work.run)
        error = run_now(run->runtime, run->streams.items[own->chain], &node->work);
    own->end = mark_of(run, own->chain);
    caller->site = NULL;
    return error;
}

static cudaError_t run_nodes(Runtime *runtime, Graph *graph, StreamHandle handle) {
    int count = graph->nodes.count;
    GraphRun run = {
        .runtime = runtime,
        .graph = graph,
        .sorted = graphs_sort(graph),
        .nodes = memory_alloc((size_t)count, sizeof(NodeRun)),
    };
    *ARRAY_PUSH(&run.streams) = handle;
    open_branches(&run, cut_into_chains(&run));

    cudaError_t error = cudaSuccess;
    for (int i = 0; i < count && !error; i++)
        error = run_node(&run, graph->nodes.items[run.sorted[i]]);
    close_branches(&run);

    for (int i = 0; i < count; i++)
        vector_clock_clear(&run.nodes[i].end.clock);
    free(run.streams.items);
    free(run.nodes);
    free(run.sorted);
    return error;
}

cudaError_t dispatch_graph(Runtime *runtime, Graph *graph, StreamHandle handle) {
    Stream *stream;
    cudaError_t error = graph_capture_check_stream(runtime, handle, &stream);
    if (error)
        return error;
    if (stream->capture.graph)
        return graph_capture_refuse(runtime, stream, "Launch it after cudaStreamEndCapture.");

    GraphLaunch launch = {
        .number = ++runtime->graphs->launch_count,
        .is_captured = graph->is_captured,
        .frees_first = graph->frees_on_launch,
    };
    runtime->caller->graph_launch = &launch;
    error = run_nodes(runtime, graph, handle);
    runtime->caller->graph_launch = NULL;

    if (launch.makes_host_wait)
        waits_for_work(runtime, handle);
    return error;
}
