// A graph's nodes run one after another, in an order that keeps to their dependencies. A node that
// the program adds by hand is made by capturing the usual call.
#include "runtime/graphs.h"

#include "runtime/copies.h"
#include "runtime/streams.h"

#include <stdlib.h>

struct CUgraphNode_st {
    NodeWork work; // NULL for an empty node
    void *data;
    size_t size;
    int index;
    ARRAY(int) dependencies;
};

struct CUgraph_st {
    ARRAY(cudaGraphNode_t) nodes;
    bool is_spoiled;
};

struct CUgraphExec_st {
    struct CUgraph_st graph;
};

static cudaGraphNode_t add_node(cudaGraph_t graph, NodeWork work, const void *data, size_t size) {
    cudaGraphNode_t node = memory_alloc(1, sizeof *node);
    *node = (struct CUgraphNode_st){
        .work = work, .data = memory_alloc(1, size), .size = size, .index = graph->nodes.count};
    if (size)
        memcpy(node->data, data, size);
    *ARRAY_PUSH(&graph->nodes) = node;
    return node;
}

static void clear(cudaGraph_t graph) {
    for (int i = 0; i < graph->nodes.count; i++) {
        free(graph->nodes.items[i]->data);
        free(graph->nodes.items[i]->dependencies.items);
        free(graph->nodes.items[i]);
    }
    free(graph->nodes.items);
    *graph = (struct CUgraph_st){0};
}

static cudaError_t copy_graph(cudaGraph_t to, cudaGraph_t from) {
    clear(to);
    for (int i = 0; i < from->nodes.count; i++) {
        cudaGraphNode_t old = from->nodes.items[i];
        cudaGraphNode_t node = add_node(to, old->work, old->data, old->size);
        for (int j = 0; j < old->dependencies.count; j++)
            *ARRAY_PUSH(&node->dependencies) = old->dependencies.items[j];
    }
    return cudaSuccess;
}

bool graphs_capture(Runtime *runtime, cudaStream_t stream, NodeWork work, const void *data,
                    size_t size) {
    const Handle *handle = streams_find(runtime, stream);
    return handle && handle->capture && add_node(handle->capture, work, data, size);
}

cudaError_t graphs_refuse_wait(Runtime *runtime, const Handle *stream) {
    stream->capture->is_spoiled = true;
    runtime_blame(runtime,
                  "This waits for a stream that is being captured, whose work has not begun.",
                  "Wait after cudaStreamEndCapture and cudaGraphLaunch.");
    return cudaErrorStreamCaptureUnsupported;
}

static cudaError_t begin_capture(Runtime *runtime, Handle *stream) {
    if (!stream || stream->capture)
        return stream ? cudaErrorIllegalState : cudaErrorInvalidResourceHandle;
    if (stream == &runtime->default_stream) {
        runtime_blame(runtime, "The default stream can't be captured.",
                      "Make a stream with cudaStreamCreate, and launch in that.");
        return cudaErrorStreamCaptureUnsupported;
    }
    stream->capture = memory_alloc(1, sizeof *stream->capture);
    return cudaSuccess;
}

EXPORT cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    (void)mode;
    CALL(begin_capture(runtime, streams_find(runtime, stream)));
}

// Other streams and events join a capture through cudaStreamWaitEvent and cudaEventRecord.
static cudaError_t end_capture(Runtime *runtime, const Handle *stream, cudaGraph_t *result) {
    cudaGraph_t graph = stream ? stream->capture : NULL;
    if (!graph)
        return cudaErrorIllegalState;
    for (int i = 0; i < runtime->handles.count; i++)
        if (runtime->handles.items[i].capture == graph)
            runtime->handles.items[i].capture = NULL;
    if (!graph->is_spoiled && result)
        return GIVE(result, graph);
    cudaGraphDestroy(graph);
    (void)GIVE(result, NULL);
    return cudaErrorStreamCaptureInvalidated;
}

EXPORT cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    CALL(end_capture(runtime, streams_find(runtime, stream), graph));
}

EXPORT cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                         enum cudaStreamCaptureStatus *status) {
    const Handle *handle;
    CALL(!(handle = streams_find(runtime, stream))
             ? cudaErrorInvalidResourceHandle
             : GIVE(status, !handle->capture              ? cudaStreamCaptureStatusNone
                            : handle->capture->is_spoiled ? cudaStreamCaptureStatusInvalidated
                                                          : cudaStreamCaptureStatusActive));
}

EXPORT cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    (void)flags;
    CALL(GIVE(graph, memory_alloc(1, sizeof **graph)));
}

EXPORT cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    CALL(graph && !cudaGraphCreate(clone, 0) ? copy_graph(*clone, graph) : cudaErrorInvalidValue);
}

EXPORT cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    CALL(graph ? (clear(graph), free(graph), cudaSuccess) : cudaErrorInvalidValue);
}

static cudaError_t list_nodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    if (!graph || !count)
        return cudaErrorInvalidValue;
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < (size_t)graph->nodes.count ? graph->nodes.items[i] : NULL;
    *count = MIN(nodes ? *count : SIZE_MAX, (size_t)graph->nodes.count);
    return cudaSuccess;
}

EXPORT cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    CALL(list_nodes(graph, nodes, count));
}

// Makes a node's work from a call of `issue`, which puts one piece of work in a stream.
typedef cudaError_t (*Issue)(const void *parameters, cudaStream_t stream);

static cudaError_t set_work(Runtime *runtime, cudaGraphNode_t node, Issue issue,
                            const void *parameters) {
    struct CUgraph_st one = {0};
    cudaStream_t stream;
    if (!node || !parameters || cudaStreamCreate(&stream))
        return cudaErrorInvalidValue;
    streams_find(runtime, stream)->capture = &one;
    cudaError_t result = issue(parameters, stream);
    cudaStreamDestroy(stream);
    if (one.nodes.count) {
        node->work = one.nodes.items[0]->work;
        node->size = one.nodes.items[0]->size;
        memory_swap(&node->data, &one.nodes.items[0]->data, sizeof node->data);
    }
    clear(&one);
    return result;
}

static cudaError_t add_by_hand(Runtime *runtime, cudaGraphNode_t *result, cudaGraph_t graph,
                               const cudaGraphNode_t *after, size_t count, Issue issue,
                               const void *parameters) {
    if (!graph || !result || (count && !after))
        return cudaErrorInvalidValue;
    cudaGraphNode_t node = add_node(graph, NULL, NULL, 0);
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(&node->dependencies) = after[i]->index;
    *result = node;
    return issue ? set_work(runtime, node, issue, parameters) : cudaSuccess;
}

static cudaError_t issue_kernel(const void *parameters, cudaStream_t stream) {
    const struct cudaKernelNodeParams *it = parameters;
    return it->extra ? cudaErrorNotSupported
                     : cudaLaunchKernel(it->func, it->gridDim, it->blockDim, it->kernelParams,
                                        it->sharedMemBytes, stream);
}

static cudaError_t issue_copy(const void *parameters, cudaStream_t stream) {
    return cudaMemcpy3DAsync(parameters, stream);
}

static cudaError_t issue_memset(const void *parameters, cudaStream_t stream) {
    return copies_fill(parameters, stream);
}

static cudaError_t issue_host(const void *parameters, cudaStream_t stream) {
    const struct cudaHostNodeParams *it = parameters;
    return cudaLaunchHostFunc(stream, it->fn, it->userData);
}

static cudaGraphNode_t twin_in(cudaGraphExec_t exec, cudaGraphNode_t node) {
    return exec && node && node->index < exec->graph.nodes.count
               ? exec->graph.nodes.items[node->index]
               : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `Parameters` is a type
#define NODE_CALLS(Kind, Parameters, issue)                                                        \
    EXPORT cudaError_t cudaGraphAdd##Kind##Node(cudaGraphNode_t *node, cudaGraph_t graph,          \
                                                const cudaGraphNode_t *after, size_t count,        \
                                                const struct Parameters *it) {                     \
        CALL(add_by_hand(runtime, node, graph, after, count, issue, it));                          \
    }                                                                                              \
    EXPORT cudaError_t cudaGraph##Kind##NodeSetParams(cudaGraphNode_t node,                        \
                                                      const struct Parameters *it) {               \
        CALL(set_work(runtime, node, issue, it));                                                  \
    }                                                                                              \
    EXPORT cudaError_t cudaGraphExec##Kind##NodeSetParams(                                         \
        cudaGraphExec_t exec, cudaGraphNode_t node, const struct Parameters *it) {                 \
        CALL(set_work(runtime, twin_in(exec, node), issue, it));                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)
NODE_CALLS(Kernel, cudaKernelNodeParams, issue_kernel)
NODE_CALLS(Memcpy, cudaMemcpy3DParms, issue_copy)
NODE_CALLS(Memset, cudaMemsetParams, issue_memset)
NODE_CALLS(Host, cudaHostNodeParams, issue_host)

EXPORT cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                         const cudaGraphNode_t *after, size_t count) {
    CALL(add_by_hand(runtime, node, graph, after, count, NULL, NULL));
}

EXPORT cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                            const cudaGraphNode_t *after, size_t count, void *to,
                                            const void *from, size_t size,
                                            enum cudaMemcpyKind kind) {
    struct cudaMemcpy3DParms copy = {.srcPtr = {.ptr = (void *)from, .pitch = size},
                                     .dstPtr = {.ptr = to, .pitch = size},
                                     .extent = {.width = size, .height = 1, .depth = 1},
                                     .kind = kind};
    return cudaGraphAddMemcpyNode(node, graph, after, count, &copy);
}

static cudaError_t add_dependencies(const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                    size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!from || !to || !from[i] || !to[i])
            return cudaErrorInvalidValue;
        *ARRAY_PUSH(&to[i]->dependencies) = from[i]->index;
    }
    return cudaSuccess;
}

// CUDA 13 has one more argument before the count.
EXPORT cudaError_t any_add_dependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, size_t fourth,
                                        size_t fifth) __asm__("cudaGraphAddDependencies");
cudaError_t any_add_dependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                 const cudaGraphNode_t *to, size_t fourth, size_t fifth) {
    int version = 0;
    cudaRuntimeGetVersion(&version);
    CALL(graph ? add_dependencies(from, to, version < 13000 ? fourth : fifth)
               : cudaErrorInvalidValue);
}

enum { UNSEEN, OPEN, DONE };

// Does a node's work after that of its dependencies. With no `runtime`, it only looks for a cycle.
static cudaError_t visit(Runtime *runtime, cudaGraph_t graph, int index, char *states,
                         cudaStream_t stream) {
    if (index >= graph->nodes.count || states[index] != UNSEEN)
        return index < graph->nodes.count && states[index] == DONE ? cudaSuccess
                                                                   : cudaErrorInvalidValue;
    cudaGraphNode_t node = graph->nodes.items[index];
    cudaError_t result = cudaSuccess;
    states[index] = OPEN;
    for (int i = 0; i < node->dependencies.count && !result; i++)
        result = visit(runtime, graph, node->dependencies.items[i], states, stream);
    states[index] = DONE;
    if (result || !runtime || !node->work ||
        graphs_capture(runtime, stream, node->work, node->data, node->size))
        return result;
    return node->work(runtime, node->data, stream);
}

static cudaError_t visit_all(Runtime *runtime, cudaGraph_t graph, cudaStream_t stream) {
    char *states = memory_alloc((size_t)graph->nodes.count, 1);
    cudaError_t result = cudaSuccess;
    for (int i = 0; i < graph->nodes.count && !result; i++)
        result = visit(runtime, graph, i, states, stream);
    free(states);
    return result;
}

EXPORT cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
                                        unsigned long long flags) {
    (void)flags;
    CALL(!exec || !graph || visit_all(NULL, graph, NULL)
             ? cudaErrorInvalidValue
             : copy_graph(&(*exec = memory_alloc(1, sizeof **exec))->graph, graph));
}

EXPORT cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
                                                 unsigned long long flags) {
    return cudaGraphInstantiate(exec, graph, flags);
}

static cudaError_t update(cudaGraphExec_t exec, cudaGraph_t graph,
                          cudaGraphExecUpdateResultInfo *info) {
    if (!exec || !graph || !info)
        return cudaErrorInvalidValue;
    bool fits = exec->graph.nodes.count == graph->nodes.count;
    *info = (cudaGraphExecUpdateResultInfo){
        .result = fits ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged};
    return fits ? copy_graph(&exec->graph, graph) : cudaErrorGraphExecUpdateFailure;
}

EXPORT cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                       cudaGraphExecUpdateResultInfo *info) {
    CALL(update(exec, graph, info));
}

EXPORT cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
    CALL(exec ? visit_all(runtime, &exec->graph, stream) : cudaErrorInvalidValue);
}

EXPORT cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
    return cudaGraphDestroy(exec ? &exec->graph : NULL);
}
