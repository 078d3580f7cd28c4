// The calls that add and change a graph's nodes and edges. A node that the program adds by hand is
// made as a captured one is: the usual call is made in a scratch stream that is being captured, and
// the node takes what that left.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined.
#include "runtime/api/call.h"
#include "runtime/api/copying.h"
#include "runtime/api/graphs.h"

#include <stdlib.h>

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
    RETURN_LOCKED(list_nodes(graphs_use(runtime, graph, false), nodes, count));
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
    if (!node)
        return cudaErrorInvalidValue;
    if (!parameters)
        return runtime_blame(runtime, "The node's parameters are a null pointer.",
                             "Fill in the struct, and give its address.");

    Graph *captured = graphs_create(runtime->graphs);
    StreamHandle scratch = streams_create(runtime->streams, cudaStreamNonBlocking, LOWEST_PRIORITY);
    streams_find(runtime->streams, scratch)->capture.graph = captured;
    cudaError_t error = call(parameters, as_pointer(scratch));
    streams_discard(runtime->streams, scratch);

    const GraphNode *made = captured->nodes.count ? captured->nodes.items[0] : NULL;
    if (made && node->work.run && node->work.run != made->work.run)
        error = runtime_blame(runtime, "The node is of another kind.",
                              "Use the call that matches the one that added it.");
    else if (made)
        graphs_set_work(node, made->work);
    graphs_free(runtime->graphs, captured);
    return error;
}

static cudaError_t blame_foreign_node(const Runtime *runtime) {
    return runtime_blame(runtime, "A node that this call names is not in the graph.",
                         "Add each node before you name it, and check the count of dependencies.");
}

// Adds a node to the dependencies of another.
static cudaError_t add_edge(const Runtime *runtime, const Graph *graph, const GraphNode *from,
                            GraphNode *to) {
    if (!from || !graphs_has_node(graph, from))
        return blame_foreign_node(runtime);
    if (from == to)
        return runtime_blame(runtime, "A node can't depend on itself.", "Name two nodes.");
    if (!graphs_add_to_set(&to->dependencies, from->index))
        return runtime_blame(runtime, "This edge is given twice, so the call fails.",
                             "Name each dependency just once.");
    return cudaSuccess;
}

// Adds a node that depends on `count` others. With no `call`, the node is empty. It is drafted
// first, so that a call which fails adds nothing.
static cudaError_t add_node(Runtime *runtime, cudaGraphNode_t *node, Graph *graph,
                            const cudaGraphNode_t *after, size_t count, NodeCall call,
                            const void *parameters) {
    if (!graphs_use(runtime, graph, false) || !node)
        return cudaErrorInvalidValue;

    GraphNode draft = {.site = runtime_site(runtime)};
    cudaError_t error = cudaSuccess;
    for (size_t i = 0; i < count && !error; i++)
        error = add_edge(runtime, graph, after ? after[i] : NULL, &draft);
    if (!error && call)
        error = set_work(runtime, &draft, call, parameters);

    if (!error) {
        *node = graphs_add_node(graph, draft.work, &draft.site);
        memory_swap(&(*node)->dependencies, &draft.dependencies, sizeof draft.dependencies);
    }
    free((void *)draft.work.data);
    free(draft.dependencies.items);
    return error;
}

// Returns an executable graph's copy of a node of the graph that it was made from. If there is
// none, this reports the call and returns NULL.
static GraphNode *copy_of_node(const Runtime *runtime, cudaGraphExec_t exec,
                               const GraphNode *node) {
    const Graph *graph = graphs_use(runtime, exec, true);
    if (!graph)
        return NULL;
    if (node && node->graph_number == graph->number && node->index < graph->nodes.count)
        return graph->nodes.items[node->index];

    blame_foreign_node(runtime);
    return NULL;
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
        RETURN_LOCKED(set_work(runtime, copy_of_node(runtime, exec, node), call, parameters));     \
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

static cudaError_t add_dependencies(const Runtime *runtime, Graph *graph,
                                    const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                    size_t count) {
    if (!graphs_use(runtime, graph, false))
        return cudaErrorInvalidValue;

    cudaError_t error = cudaSuccess;
    for (size_t i = 0; i < count && !error; i++) {
        if (!from || !to || !graphs_has_node(graph, to[i]))
            return blame_foreign_node(runtime);
        error = add_edge(runtime, graph, from[i], to[i]);
    }
    return error;
}

// This is cudaGraphAddDependencies for either toolkit. The count is its fourth argument in CUDA 12,
// and its fifth in CUDA 13.
EXPORT cudaError_t any_add_dependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, size_t fourth,
                                        size_t fifth) __asm__("cudaGraphAddDependencies");
cudaError_t any_add_dependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                 const cudaGraphNode_t *to, size_t fourth, size_t fifth) {
    RETURN_LOCKED(add_dependencies(runtime, graph, from, to,
                                   runtime->toolkit_version < CUDA_13 ? fourth : fifth));
}
