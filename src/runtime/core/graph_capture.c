// Each stream in a capture has *tails*: the nodes that its next node depends on. An event copies
// its stream's tails, and a stream that waits for the event adds them to its own. That is how other
// streams *fork* from the *origin*, where the capture began, and how they *join* it again.
//
// Only the first illegal call of a capture is reported, since the later errors follow from it.
#include "runtime/core/graph_capture.h"

#include "runtime/core/blame.h"

#include <stdlib.h>

#define WAIT_LATER "Wait after cudaStreamEndCapture and cudaGraphLaunch."

// Why a call is illegal. In the account, OTHER_LINE stands for the line that began the capture.
typedef struct {
    cudaError_t error;
    const char *account, *advice;
} Breach;

static cudaError_t invalidate(const Runtime *runtime, Graph *graph, Breach breach) {
    if (graph->capture.is_invalidated)
        return breach.error;

    Text words = text_format("%s The call fails, and the capture gives no graph.", breach.account);
    Finding finding = {
        .kind = FINDING_INVALID_CALL,
        .other.site = graph->capture.site,
        .account = words.s,
        .advice = breach.advice,
    };
    runtime_report(runtime, finding);
    graph->capture.is_invalidated = true;
    runtime->graphs->has_failed = true;
    return breach.error;
}

// Says whether the present call is illegal because of a stream, which is being captured.
typedef bool (*Forbids)(const Runtime *runtime, const Stream *stream);

// Invalidates the capture of each stream that forbids the present call.
static cudaError_t check_all(const Runtime *runtime, Forbids forbids, Breach breach) {
    if (!runtime->graphs->open_captures)
        return cudaSuccess;

    cudaError_t error = cudaSuccess;
    const Streams *streams = runtime->streams;
    for (const Stream *it = streams_next(streams, NULL); it; it = streams_next(streams, it))
        if (it->capture.graph && forbids(runtime, it))
            error = invalidate(runtime, it->capture.graph, breach);
    return error;
}

static bool forbids_always(const Runtime *runtime, const Stream *stream) {
    (void)runtime;
    (void)stream;
    return true;
}

static bool forbids_default_stream(const Runtime *runtime, const Stream *stream) {
    (void)runtime;
    return stream->is_blocking;
}

// The capture and the calling thread each have a mode, and the laxer of the two counts.
static bool forbids_unsafe_calls(const Runtime *runtime, const Stream *stream) {
    const OpenCapture *capture = &stream->capture.graph->capture;
    enum cudaStreamCaptureMode mode = MAX(capture->mode, runtime->caller->capture_mode);
    return mode == cudaStreamCaptureModeGlobal ||
           (mode == cudaStreamCaptureModeThreadLocal && capture->caller == runtime->caller);
}

static const Breach in_default_stream = {
    .error = cudaErrorStreamCaptureImplicit,
    .account = "This uses the default stream, which would have to wait for a stream whose capture "
               "began on line " OTHER_LINE ".",
    .advice = "Name the captured stream, in a launch or in the call's Async form. Or move this "
              "out of the capture.",
};

static cudaError_t find_stream(const Runtime *runtime, StreamHandle handle, Stream **stream) {
    *stream = streams_use(runtime, handle);
    if (!*stream)
        return cudaErrorInvalidResourceHandle;
    if ((*stream)->is_default)
        return check_all(runtime, forbids_default_stream, in_default_stream);
    return cudaSuccess;
}

cudaError_t graph_capture_check_stream(Runtime *runtime, StreamHandle handle, Stream **stream) {
    cudaError_t error = find_stream(runtime, handle, stream);
    if (error)
        return error;

    const Graph *graph = (*stream)->capture.graph;
    return graph && graph->capture.is_invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t graph_capture_check_unsafe(Runtime *runtime, const char *advice) {
    Breach breach = {
        .error = cudaErrorStreamCaptureUnsupported,
        .account = "This call is not allowed during the capture that began on line " OTHER_LINE ".",
        .advice = advice,
    };
    return check_all(runtime, forbids_unsafe_calls, breach);
}

bool graph_capture_forbids_allocation(Runtime *runtime) {
    return graph_capture_check_unsafe(
        runtime, "Move it before cudaStreamBeginCapture, or after cudaStreamEndCapture. A graph "
                 "can have buffers of its own, by cudaMallocAsync and cudaFreeAsync.");
}

static const Breach waits_for_capture = {
    .error = cudaErrorStreamCaptureUnsupported,
    .account = "This waits for a stream that is being captured, whose work has not begun.",
    .advice = WAIT_LATER,
};

cudaError_t graph_capture_check_device_wait(Runtime *runtime) {
    return check_all(runtime, forbids_always, waits_for_capture);
}

cudaError_t graph_capture_check_stream_wait(Runtime *runtime, StreamHandle handle) {
    Stream *stream;
    cudaError_t error = find_stream(runtime, handle, &stream);
    if (error)
        return error;
    if (stream->capture.graph)
        return invalidate(runtime, stream->capture.graph, waits_for_capture);
    return graph_capture_check_unsafe(runtime, WAIT_LATER);
}

cudaError_t graph_capture_blame_event(const Runtime *runtime, const StreamEvent *event) {
    Finding finding = {
        .kind = FINDING_INVALID_CALL,
        .other.site = event->site,
        .account = "The event was recorded in a capture, on line " OTHER_LINE
                   ". There it only stands for an edge of the graph, and never happens.",
        .advice = "Record it outside the capture, before or after cudaGraphLaunch.",
    };
    if (!runtime->graphs->has_failed)
        runtime_report(runtime, finding);
    return event->capture.graph ? cudaErrorCapturedEvent : cudaErrorInvalidValue;
}

cudaError_t graph_capture_check_event_wait(Runtime *runtime, const StreamEvent *event) {
    Breach breach = {
        .error = cudaErrorCapturedEvent,
        .account = "This waits for an event that was recorded in a capture, and so never happens.",
        .advice = WAIT_LATER,
    };
    if (event->capture.graph)
        return invalidate(runtime, event->capture.graph, breach);
    if (event->is_captured)
        return graph_capture_blame_event(runtime, event);
    return graph_capture_check_unsafe(runtime, WAIT_LATER);
}

void graph_capture_spoil(const Runtime *runtime, const Stream *stream) {
    if (!stream->capture.graph)
        return;

    stream->capture.graph->capture.is_invalidated = true;
    runtime->graphs->has_failed = true;
}

cudaError_t graph_capture_refuse(Runtime *runtime, const Stream *stream, const char *advice) {
    Breach breach = {
        .error = cudaErrorStreamCaptureUnsupported,
        .account =
            "This call can't be captured, and its stream has been since line " OTHER_LINE ".",
        .advice = advice,
    };
    return invalidate(runtime, stream->capture.graph, breach);
}

cudaError_t graph_capture_begin(Runtime *runtime, StreamHandle handle,
                                enum cudaStreamCaptureMode mode) {
    Stream *stream = streams_use(runtime, handle);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if ((unsigned)mode > cudaStreamCaptureModeRelaxed)
        return runtime_blame(runtime, "The capture's mode is none that CUDA has.",
                             "Give cudaStreamCaptureModeGlobal.");
    if (stream->capture.graph)
        return blame_with(runtime, cudaErrorIllegalState, "The stream is being captured already.",
                          "Call cudaStreamEndCapture first.");
    if (stream->is_default) {
        runtime_blame(runtime, "The default stream can't be captured.",
                      "Make a stream with cudaStreamCreate, and launch in that.");
        runtime->graphs->has_failed = true;
        return cudaErrorStreamCaptureUnsupported;
    }

    Graph *graph = graphs_create(runtime->graphs);
    graph->is_captured = true;
    graph->capture = (OpenCapture){
        .origin = handle,
        .caller = runtime->caller,
        .mode = mode,
        .site = runtime_identify_call(runtime),
    };
    stream->capture.graph = graph;
    runtime->graphs->open_captures++;
    return cudaSuccess;
}

static void add_all(NodeSet *set, const NodeSet *more) {
    for (int i = 0; i < more->count; i++)
        graphs_add_to_set(set, more->items[i]);
}

void graph_capture_add(const Runtime *runtime, Stream *stream, WorkOrder work) {
    Site site = runtime_site(runtime);
    GraphNode *node = graphs_add_node(stream->capture.graph, work, &site);
    node->dependencies = stream->capture.tails;
    stream->capture.tails = (NodeSet){0};
    graphs_add_to_set(&stream->capture.tails, node->index);
}

void graph_capture_record(const Stream *stream, StreamEvent *event) {
    event->capture.graph = stream->capture.graph;
    event->capture.tails.count = 0;
    add_all(&event->capture.tails, &stream->capture.tails);
}

static const Breach waits_for_outside = {
    .error = cudaErrorStreamCaptureIsolation,
    .account = "A stream that is being captured waits for an event from outside the capture.",
    .advice = "Fork the event's stream first: make it wait for an event that is recorded in the "
              "captured stream. Or wait before cudaStreamBeginCapture.",
};

static const Breach merges_captures = {
    .error = cudaErrorStreamCaptureMerge,
    .account = "The stream and the event are in different captures.",
    .advice = "Begin the capture in just one stream. Another joins it by waiting for its event.",
};

cudaError_t graph_capture_wait(Runtime *runtime, Stream *stream, const StreamEvent *event) {
    Graph *own = stream->capture.graph;
    Graph *awaited = event->capture.graph;
    if (!awaited && event->is_captured)
        return graph_capture_blame_event(runtime, event);
    if (!awaited)
        return event->is_recorded ? invalidate(runtime, own, waits_for_outside) : cudaSuccess;
    if (awaited->capture.is_invalidated)
        return cudaErrorInvalidValue;
    if (stream->is_default)
        return invalidate(runtime, awaited, in_default_stream);
    if (own && own != awaited) {
        awaited->capture.is_invalidated = true;
        return invalidate(runtime, own, merges_captures);
    }

    stream->capture.graph = awaited;
    add_all(&stream->capture.tails, &event->capture.tails);
    return cudaSuccess;
}

// Returns the last node that the origin's tails do not come after, or NULL. In a captured graph,
// each node depends only on earlier ones.
static const GraphNode *find_unjoined(const Graph *graph, const NodeSet *tails) {
    bool *is_joined = memory_alloc((size_t)graph->nodes.count, sizeof *is_joined);
    for (int i = 0; i < tails->count; i++)
        is_joined[tails->items[i]] = true;

    int index = graph->nodes.count - 1;
    for (; index >= 0 && is_joined[index]; index--) {
        const NodeSet *earlier = &graph->nodes.items[index]->dependencies;
        for (int i = 0; i < earlier->count; i++)
            is_joined[earlier->items[i]] = true;
    }
    free(is_joined);
    return index >= 0 ? graph->nodes.items[index] : NULL;
}

// Checks that a capture can end well in its origin.
static cudaError_t check_end(Runtime *runtime, const Stream *origin) {
    Graph *graph = origin->capture.graph;
    OpenCapture *capture = &graph->capture;
    Breach in_other_thread = {
        .error = cudaErrorStreamCaptureWrongThread,
        .account = "Another thread began this capture, on line " OTHER_LINE ".",
        .advice = "End it in that thread, or begin it with cudaStreamCaptureModeRelaxed.",
    };
    if (capture->mode != cudaStreamCaptureModeRelaxed && capture->caller != runtime->caller)
        return invalidate(runtime, graph, in_other_thread);
    if (capture->is_invalidated)
        return cudaErrorStreamCaptureInvalidated;

    const GraphNode *unjoined = find_unjoined(graph, &origin->capture.tails);
    if (!unjoined)
        return cudaSuccess;

    Breach never_joined = {
        .error = cudaErrorStreamCaptureUnjoined,
        .account =
            "The work on line " OTHER_LINE " is in a stream that never joins this one again.",
        .advice = "Call cudaEventRecord after that work, and cudaStreamWaitEvent in this stream.",
    };
    capture->site = runtime_identify(runtime, &unjoined->site);
    return invalidate(runtime, graph, never_joined);
}

static void close_capture(const Runtime *runtime, Graph *graph) {
    streams_leave_capture(runtime->streams, graph);
    graph->capture = (OpenCapture){0};
    runtime->graphs->open_captures--;
}

static const Breach ends_in_fork = {
    .error = cudaErrorStreamCaptureUnmatched,
    .account = "The capture began in another stream, on line " OTHER_LINE ".",
    .advice = "End it in that stream.",
};

cudaError_t graph_capture_end(Runtime *runtime, StreamHandle handle, Graph **result) {
    if (result)
        *result = NULL;
    const Stream *stream = streams_use(runtime, handle);
    if (!stream)
        return cudaErrorInvalidResourceHandle;

    Graph *graph = stream->capture.graph;
    if (!graph) {
        if (!runtime->graphs->has_failed)
            runtime_blame(runtime, "The stream is not being captured.",
                          "Give the stream that cudaStreamBeginCapture was given.");
        runtime->graphs->has_failed = true;
        return cudaErrorIllegalState;
    }
    if (graph->capture.origin != handle)
        return invalidate(runtime, graph, ends_in_fork);

    cudaError_t error = check_end(runtime, stream);
    close_capture(runtime, graph);
    if (result && !error)
        *result = graph;
    else
        graphs_free(runtime->graphs, graph);
    return error;
}

void graph_capture_abandon(Runtime *runtime, const Stream *stream) {
    Graph *graph = stream->capture.graph;
    if (!graph || graph->capture.origin != stream->object.handle)
        return;

    close_capture(runtime, graph);
    graphs_free(runtime->graphs, graph);
}

cudaError_t graph_capture_status(const Runtime *runtime, StreamHandle handle,
                                 enum cudaStreamCaptureStatus *status) {
    const Streams *streams = runtime->streams;
    const Stream *stream = streams_use(runtime, handle);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (!status)
        return cudaErrorInvalidValue;

    // To ask of the default stream fails if to use it would, but it does the capture no harm.
    for (const Stream *it = streams_next(streams, NULL); it; it = streams_next(streams, it))
        if (stream->is_default && it->capture.graph && it->is_blocking)
            return cudaErrorStreamCaptureImplicit;

    const Graph *graph = stream->capture.graph;
    *status = graph ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    if (graph && graph->capture.is_invalidated)
        *status = cudaStreamCaptureStatusInvalidated;
    return cudaSuccess;
}
