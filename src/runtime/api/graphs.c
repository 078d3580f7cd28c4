// The calls for whole graphs: to capture, copy, instantiate and launch them. A cudaGraph_t points
// to one of the core's graphs, and an executable graph is simply a copy of one. graph_nodes.c has
// the calls for nodes.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined. STORE sets
// a result through the program's pointer, and is an error if that is NULL.
#include "runtime/api/graphs.h"

#include "runtime/api/call.h"
#include "runtime/core/dispatch.h"
#include "runtime/core/graph_capture.h"

#include <stdlib.h>

Graph *graphs_use(const Runtime *runtime, void *pointer, bool is_executable) {
    Graph *graph = pointer;
    if (graphs_exists(runtime->graphs, graph) && graph->is_executable == is_executable)
        return graph;

    if (!runtime->graphs->has_failed) // or else that is why there is no graph
        runtime_blame(runtime, "The graph has been destroyed, or was never made.",
                      is_executable ? "Call cudaGraphInstantiate first, and cudaGraphExecDestroy "
                                      "only after the last launch."
                                    : "Create or capture it first, and call cudaGraphDestroy only "
                                      "after its last use.");
    return NULL;
}

EXPORT cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    RETURN_LOCKED(graph_capture_begin(runtime, threads_stream(runtime, stream), mode));
}

EXPORT cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    RETURN_LOCKED(graph_capture_end(runtime, threads_stream(runtime, stream), graph));
}

EXPORT cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                         enum cudaStreamCaptureStatus *status) {
    RETURN_LOCKED(graph_capture_status(runtime, threads_stream(runtime, stream), status));
}

static cudaError_t exchange_mode(Caller *caller, enum cudaStreamCaptureMode *mode) {
    if (!mode || (unsigned)*mode > cudaStreamCaptureModeRelaxed)
        return cudaErrorInvalidValue;

    memory_swap(mode, &caller->capture_mode, sizeof *mode);
    return cudaSuccess;
}

EXPORT cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
    RETURN_LOCKED(exchange_mode(runtime->caller, mode));
}

EXPORT cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    RETURN_LOCKED(flags ? runtime_blame(runtime, "This call has no flags.", "Give 0.")
                        : STORE(graph, graphs_create(runtime->graphs)));
}

EXPORT cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    RETURN_LOCKED(graphs_use(runtime, graph, false)
                      ? STORE(clone, graphs_clone(runtime->graphs, graph))
                      : cudaErrorInvalidValue);
}

// Destructors often destroy a null graph, which does no harm, so that is not reported.
static cudaError_t destroy(const Runtime *runtime, void *graph, bool is_executable) {
    if (!graph || !graphs_use(runtime, graph, is_executable))
        return cudaErrorInvalidValue;

    graphs_free(runtime->graphs, graph);
    return cudaSuccess;
}

EXPORT cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    RETURN_LOCKED(destroy(runtime, graph, false));
}

EXPORT cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
    RETURN_LOCKED(destroy(runtime, exec, true));
}

static bool has_cycle(const Graph *graph) {
    int *sorted = graphs_sort(graph);
    bool is_sorted = sorted != NULL;
    free(sorted);
    return !is_sorted;
}

static cudaError_t instantiate(const Runtime *runtime, cudaGraphExec_t *exec, Graph *graph,
                               unsigned long long flags) {
    if (!exec || !graphs_use(runtime, graph, false))
        return cudaErrorInvalidValue;
    if (has_cycle(graph)) {
        runtime->graphs->has_failed = true;
        return runtime_blame(runtime, "The graph's edges form a cycle.",
                             "Let no node depend on one that depends on it.");
    }

    Graph *copy = graphs_clone(runtime->graphs, graph);
    copy->number = graph->number;
    copy->is_executable = true;
    copy->frees_on_launch = flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
    *exec = (cudaGraphExec_t)copy;
    return cudaSuccess;
}

EXPORT cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
                                        unsigned long long flags) {
    RETURN_LOCKED(instantiate(runtime, exec, graph, flags));
}

EXPORT cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
                                                 unsigned long long flags) {
    return cudaGraphInstantiate(exec, graph, flags);
}

// Programs try an update, and instantiate again if it fails. So that failure is no finding.
static cudaError_t update(const Runtime *runtime, cudaGraphExec_t exec, Graph *graph,
                          cudaGraphExecUpdateResultInfo *info) {
    Graph *target = exec ? graphs_use(runtime, exec, true) : NULL;
    if (!target || !graphs_use(runtime, graph, false) || !info)
        return cudaErrorInvalidValue;
    if (!graphs_have_same_edges(target, graph)) {
        *info = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateErrorTopologyChanged};
        return cudaErrorGraphExecUpdateFailure;
    }

    for (int i = 0; i < graph->nodes.count; i++) {
        graphs_set_work(target->nodes.items[i], graph->nodes.items[i]->work);
        target->nodes.items[i]->site = graph->nodes.items[i]->site;
    }
    *info = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateSuccess};
    return cudaSuccess;
}

EXPORT cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                       cudaGraphExecUpdateResultInfo *info) {
    RETURN_LOCKED(update(runtime, exec, graph, info));
}

static cudaError_t launch(Runtime *runtime, cudaGraphExec_t exec, cudaStream_t stream) {
    Graph *graph = graphs_use(runtime, exec, true);
    return graph ? dispatch_graph(runtime, graph, threads_stream(runtime, stream))
                 : cudaErrorInvalidValue;
}

EXPORT cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
    RETURN_LOCKED(launch(runtime, exec, stream));
}
