// The calls for graphs. A cudaGraph_t points to one of the core's graphs, and an executable graph
// is simply a copy of one. A node that the program adds by hand is made as a captured one is: the
// usual call is made in a scratch stream that is being captured, and the node takes what that left.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined. STORE sets
// a result through the program's pointer, and is an error if that is NULL.
#include "runtime/core/graphs.h"

#include "runtime/api/call.h"
#include "runtime/api/copying.h"

#include <stdlib.h>

struct CUgraphExec_st {
    Graph *graph;
};

EXPORT cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    (void)mode;
    RETURN_LOCKED(graphs_begin_capture(runtime, threads_stream(runtime, stream)));
}

EXPORT cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    RETURN_LOCKED(graphs_end_capture(runtime, threads_stream(runtime, stream), graph));
}

static cudaError_t get_capture_status(const Runtime *runtime, cudaStream_t stream,
                                      enum cudaStreamCaptureStatus *status) {
    const Stream *found = streams_find(runtime->streams, threads_stream(runtime, stream));
    if (!found)
        return cudaErrorInvalidResourceHandle;
    if (!found->capture)
        return STORE(status, cudaStreamCaptureStatusNone);
    if (found->capture->is_invalidated)
        return STORE(status, cudaStreamCaptureStatusInvalidated);
    return STORE(status, cudaStreamCaptureStatusActive);
}

EXPORT cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                         enum cudaStreamCaptureStatus *status) {
    RETURN_LOCKED(get_capture_status(runtime, stream, status));
}

EXPORT cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    (void)flags;
    RETURN_LOCKED(STORE(graph, graphs_create()));
}

EXPORT cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    RETURN_LOCKED(graph ? STORE(clone, graphs_clone(graph)) : cudaErrorInvalidValue);
}

static cudaError_t destroy_graph(Graph *graph) {
    if (!graph)
        return cudaErrorInvalidValue;

    graphs_free(graph);
    return cudaSuccess;
}

EXPORT cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    RETURN_LOCKED(destroy_graph(graph));
}

// With no `nodes`, this only counts them. Otherwise `count` comes in as the room in `nodes`.
static cudaError_t list_nodes(const Graph *graph, cudaGraphNode_t *nodes, size_t *count) {
    if (!graph || !count)
        return cudaErrorInvalidValue;

    size_t all = (size_t)graph->nodes.count;
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < all ? graph->nodes.items[i] : NULL;
    *count = nodes ? MIN(*count, all) : all;
    return cudaSuccess;
}

EXPORT cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    RETURN_LOCKED(list_nodes(graph, nodes, count));
}

// Makes the call that a node's parameters describe, which puts one piece of work in a stream.
typedef cudaError_t (*NodeCall)(const void *parameters, cudaStream_t stream);

static cudaError_t call_kernel(const void *parameters, cudaStream_t stream) {
    const struct cudaKernelNodeParams *launch = parameters;
    if (launch->extra)
        return cudaErrorNotSupported;
    return cudaLaunchKernel(launch->func, launch->gridDim, launch->blockDim, launch->kernelParams,
                            launch->sharedMemBytes, stream);
}

static cudaError_t call_memcpy(const void *parameters, cudaStream_t stream) {
    return cudaMemcpy3DAsync(parameters, stream);
}

static cudaError_t call_memset(const void *parameters, cudaStream_t stream) {
    return copying_fill_elements(parameters, stream);
}

static cudaError_t call_host(const void *parameters, cudaStream_t stream) {
    const struct cudaHostNodeParams *host = parameters;
    return cudaLaunchHostFunc(stream, host->fn, host->userData);
}

// Gives a node the work of a call. If the call fails, or has nothing to do, the node keeps its own.
static cudaError_t set_work(Runtime *runtime, GraphNode *node, NodeCall call,
                            const void *parameters) {
    if (!node || !parameters)
        return cudaErrorInvalidValue;

    Graph *captured = graphs_create();
    StreamHandle scratch = streams_create(runtime->streams, cudaStreamDefault, LOWEST_PRIORITY);
    streams_find(runtime->streams, scratch)->capture = captured;
    cudaError_t error = call(parameters, as_pointer(scratch));
    streams_destroy(runtime->streams, scratch);

    if (captured->nodes.count)
        graphs_move_work(node, captured->nodes.items[0]);
    graphs_free(captured);
    return error;
}

// Adds a node that depends on `count` others. With no `call`, the node is empty.
static cudaError_t add_node(Runtime *runtime, cudaGraphNode_t *node, Graph *graph,
                            const cudaGraphNode_t *after, size_t count, NodeCall call,
                            const void *parameters) {
    if (!graph || !node || (count && !after))
        return cudaErrorInvalidValue;

    // The program's `node` may be one of those in `after`, so it is set only once they are read.
    GraphNode *added = graphs_add_empty_node(graph);
    for (size_t i = 0; i < count; i++)
        graphs_add_dependency(added, after[i]);
    *node = added;
    return call ? set_work(runtime, added, call, parameters) : cudaSuccess;
}

// Returns an executable graph's copy of a node of the graph that it was made from, or NULL.
static GraphNode *copy_of_node(cudaGraphExec_t exec, const GraphNode *node) {
    if (!exec || !node || node->index >= exec->graph->nodes.count)
        return NULL;
    return exec->graph->nodes.items[node->index];
}

// Defines the three calls for one kind of node: to add one, to change one, and to change its copy
// in an executable graph. NOLINTBEGIN(bugprone-macro-parentheses): `Parameters` is a type
#define NODE_CALLS(Kind, Parameters, call)                                                         \
    EXPORT cudaError_t cudaGraphAdd##Kind##Node(cudaGraphNode_t *node, cudaGraph_t graph,          \
                                                const cudaGraphNode_t *after, size_t count,        \
                                                const struct Parameters *parameters) {             \
        RETURN_LOCKED(add_node(runtime, node, graph, after, count, call, parameters));             \
    }                                                                                              \
    EXPORT cudaError_t cudaGraph##Kind##NodeSetParams(cudaGraphNode_t node,                        \
                                                      const struct Parameters *parameters) {       \
        RETURN_LOCKED(set_work(runtime, node, call, parameters));                                  \
    }                                                                                              \
    EXPORT cudaError_t cudaGraphExec##Kind##NodeSetParams(                                         \
        cudaGraphExec_t exec, cudaGraphNode_t node, const struct Parameters *parameters) {         \
        RETURN_LOCKED(set_work(runtime, copy_of_node(exec, node), call, parameters));              \
    }
// NOLINTEND(bugprone-macro-parentheses)
NODE_CALLS(Kernel, cudaKernelNodeParams, call_kernel)
NODE_CALLS(Memcpy, cudaMemcpy3DParms, call_memcpy)
NODE_CALLS(Memset, cudaMemsetParams, call_memset)
NODE_CALLS(Host, cudaHostNodeParams, call_host)

EXPORT cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                         const cudaGraphNode_t *after, size_t count) {
    RETURN_LOCKED(add_node(runtime, node, graph, after, count, NULL, NULL));
}

EXPORT cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                            const cudaGraphNode_t *after, size_t count, void *to,
                                            const void *from, size_t size,
                                            enum cudaMemcpyKind kind) {
    struct cudaMemcpy3DParms copy = {
        .srcPtr = {.ptr = (void *)from, .pitch = size},
        .dstPtr = {.ptr = to, .pitch = size},
        .extent = {.width = size, .height = 1, .depth = 1},
        .kind = kind,
    };
    return cudaGraphAddMemcpyNode(node, graph, after, count, &copy);
}

static cudaError_t add_dependencies(const Graph *graph, const cudaGraphNode_t *from,
                                    const cudaGraphNode_t *to, size_t count) {
    if (!graph)
        return cudaErrorInvalidValue;

    for (size_t i = 0; i < count; i++) {
        if (!from || !to || !from[i] || !to[i])
            return cudaErrorInvalidValue;
        graphs_add_dependency(to[i], from[i]);
    }
    return cudaSuccess;
}

// This is cudaGraphAddDependencies for either toolkit. The count is its fourth argument in CUDA 12,
// and its fifth in CUDA 13.
EXPORT cudaError_t any_add_dependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, size_t fourth,
                                        size_t fifth) __asm__("cudaGraphAddDependencies");
cudaError_t any_add_dependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                 const cudaGraphNode_t *to, size_t fourth, size_t fifth) {
    RETURN_LOCKED(
        add_dependencies(graph, from, to, runtime->toolkit_version < CUDA_13 ? fourth : fifth));
}

static cudaError_t instantiate(cudaGraphExec_t *exec, const Graph *graph) {
    if (!exec || !graph || !graphs_can_run(graph))
        return cudaErrorInvalidValue;

    *exec = memory_alloc(1, sizeof **exec);
    (*exec)->graph = graphs_clone(graph);
    return cudaSuccess;
}

EXPORT cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
                                        unsigned long long flags) {
    (void)flags;
    RETURN_LOCKED(instantiate(exec, graph));
}

EXPORT cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
                                                 unsigned long long flags) {
    return cudaGraphInstantiate(exec, graph, flags);
}

// Two graphs count as having the same topology if they have as many nodes.
static cudaError_t update(cudaGraphExec_t exec, const Graph *graph,
                          cudaGraphExecUpdateResultInfo *info) {
    if (!exec || !graph || !info)
        return cudaErrorInvalidValue;
    if (exec->graph->nodes.count != graph->nodes.count) {
        *info = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateErrorTopologyChanged};
        return cudaErrorGraphExecUpdateFailure;
    }

    graphs_free(exec->graph);
    exec->graph = graphs_clone(graph);
    *info = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateSuccess};
    return cudaSuccess;
}

EXPORT cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                       cudaGraphExecUpdateResultInfo *info) {
    RETURN_LOCKED(update(exec, graph, info));
}

EXPORT cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
    RETURN_LOCKED(exec ? graphs_launch(runtime, exec->graph, threads_stream(runtime, stream))
                       : cudaErrorInvalidValue);
}

static cudaError_t destroy_exec(cudaGraphExec_t exec) {
    if (!exec)
        return cudaErrorInvalidValue;

    graphs_free(exec->graph);
    free(exec);
    return cudaSuccess;
}

EXPORT cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
    RETURN_LOCKED(destroy_exec(exec));
}
