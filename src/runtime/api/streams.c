// The calls for streams and events. A cudaStream_t or a cudaEvent_t is one of the core's handles,
// dressed as a pointer.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined. STORE sets
// a result through the program's pointer, and is an error if that is NULL. threads_stream gives a
// stream's handle, allowing for a thread's own default stream.
#include "runtime/api/call.h"
#include "runtime/core/dispatch.h"
#include "runtime/core/waits.h"

static cudaError_t create_stream(const Runtime *runtime, cudaStream_t *stream, unsigned flags,
                                 int priority) {
    if (flags & ~(unsigned)cudaStreamNonBlocking)
        return blame_flags(runtime, flags, "cudaStreamDefault or cudaStreamNonBlocking");
    return STORE(stream, as_pointer(streams_create(runtime->streams, flags, priority)));
}

EXPORT cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags,
                                                int priority) {
    RETURN_LOCKED(create_stream(runtime, stream, flags, priority));
}

EXPORT cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, LOWEST_PRIORITY);
}

EXPORT cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

static cudaError_t destroy_stream(Runtime *runtime, StreamHandle handle) {
    const Stream *stream = streams_find(runtime->streams, handle);
    if (stream)
        graph_capture_abandon(runtime, stream);
    return streams_destroy(runtime, handle);
}

EXPORT cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    RETURN_LOCKED(destroy_stream(runtime, as_address(stream)));
}

static cudaError_t get_priority(const Runtime *runtime, cudaStream_t stream, int *priority) {
    const Stream *found = streams_use(runtime, threads_stream(runtime, stream));
    return found ? STORE(priority, found->priority) : cudaErrorInvalidResourceHandle;
}

EXPORT cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    RETURN_LOCKED(get_priority(runtime, stream, priority));
}

static cudaError_t get_flags(const Runtime *runtime, cudaStream_t stream, unsigned *flags) {
    const Stream *found = streams_use(runtime, threads_stream(runtime, stream));
    if (!found)
        return cudaErrorInvalidResourceHandle;

    bool is_non_blocking = !found->is_default && !found->is_blocking;
    return STORE(flags, is_non_blocking ? cudaStreamNonBlocking : cudaStreamDefault);
}

EXPORT cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    RETURN_LOCKED(get_flags(runtime, stream, flags));
}

EXPORT cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    RETURN_LOCKED(waits_for_stream(runtime, threads_stream(runtime, stream)));
}

EXPORT cudaError_t cudaStreamQuery(cudaStream_t stream) {
    RETURN_LOCKED(waits_query_stream(runtime, threads_stream(runtime, stream)));
}

EXPORT cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    RETURN_LOCKED(
        waits_in_stream(runtime, threads_stream(runtime, stream), as_address(event), flags));
}

static cudaError_t add_host_function(Runtime *runtime, StreamHandle stream, HostFunction host) {
    if (!host.function && !host.callback)
        return runtime_blame(runtime, "The function is a null pointer.", "Give a function.");
    return dispatch_order(runtime, stream, host_functions_work(&host));
}

EXPORT cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    HostFunction host = {.function = function, .data = data};
    RETURN_LOCKED(add_host_function(runtime, threads_stream(runtime, stream), host));
}

static cudaError_t add_callback(Runtime *runtime, HostFunction host, unsigned flags) {
    StreamHandle handle = threads_stream(runtime, host.stream);
    const Stream *stream = streams_find(runtime->streams, handle);
    if (flags)
        return blame_flags(runtime, flags, "0");
    if (stream && stream->capture.graph)
        return graph_capture_refuse(runtime, stream, "Use cudaLaunchHostFunc instead.");
    return add_host_function(runtime, handle, host);
}

EXPORT cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                         void *data, unsigned flags) {
    HostFunction host = {.callback = callback, .stream = stream, .data = data};
    RETURN_LOCKED(add_callback(runtime, host, flags));
}

static cudaError_t create_event(const Runtime *runtime, cudaEvent_t *event, unsigned flags) {
    if (flags & ~(unsigned)(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess))
        return blame_flags(runtime, flags,
                           "cudaEventDefault, or flags such as cudaEventDisableTiming");
    if (flags & cudaEventInterprocess && !(flags & cudaEventDisableTiming))
        return blame_flags(runtime, flags,
                           "cudaEventDisableTiming together with cudaEventInterprocess");
    return STORE(event, as_pointer(streams_create_event(runtime->streams, flags)));
}

EXPORT cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    RETURN_LOCKED(create_event(runtime, event, flags));
}

EXPORT cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

EXPORT cudaError_t cudaEventDestroy(cudaEvent_t event) {
    RETURN_LOCKED(streams_destroy_event(runtime, as_address(event)));
}

EXPORT cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream,
                                            unsigned flags) {
    RETURN_LOCKED(
        waits_record_event(runtime, as_address(event), threads_stream(runtime, stream), flags));
}

EXPORT cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

EXPORT cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    RETURN_LOCKED(waits_for_event(runtime, as_address(event)));
}

EXPORT cudaError_t cudaEventQuery(cudaEvent_t event) {
    RETURN_IN_ANY_THREAD(waits_query_event(runtime, as_address(event)));
}

EXPORT cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    RETURN_IN_ANY_THREAD(
        waits_elapsed_time(runtime, milliseconds, as_address(start), as_address(end)));
}
