// The calls for streams and events. A cudaStream_t or a cudaEvent_t is one of the core's handles,
// dressed as a pointer. All work is done by the time that its call returns, so a query always finds
// it complete, and counts as a wait.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined. STORE sets
// a result through the program's pointer, and is an error if that is NULL. threads_stream gives a
// stream's handle, allowing for a thread's own default stream.
#include "runtime/api/call.h"
#include "runtime/core/graphs.h"
#include "runtime/core/waits.h"

EXPORT cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags,
                                                int priority) {
    RETURN_LOCKED(STORE(stream, as_pointer(streams_create(runtime->streams, flags, priority))));
}

EXPORT cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, LOWEST_PRIORITY);
}

EXPORT cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

EXPORT cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    RETURN_LOCKED(streams_destroy(runtime->streams, as_address(stream)));
}

static cudaError_t get_priority(const Runtime *runtime, cudaStream_t stream, int *priority) {
    const Stream *found = streams_find(runtime->streams, threads_stream(runtime, stream));
    return found ? STORE(priority, found->priority) : cudaErrorInvalidResourceHandle;
}

EXPORT cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    RETURN_LOCKED(get_priority(runtime, stream, priority));
}

static cudaError_t get_flags(const Runtime *runtime, cudaStream_t stream, unsigned *flags) {
    const Stream *found = streams_find(runtime->streams, threads_stream(runtime, stream));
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
    return cudaStreamSynchronize(stream);
}

EXPORT cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    (void)flags;
    RETURN_LOCKED(waits_in_stream(runtime, threads_stream(runtime, stream), as_address(event)));
}

typedef struct {
    cudaHostFn_t function;
    void *data;
} HostFunctionCall;

// Makes a HostFunctionCall, as a piece of a stream's work. The function may tell the program that
// the stream has come so far, so it counts as a wait for the stream.
static cudaError_t call_host_function(Runtime *runtime, const void *data, StreamHandle stream) {
    const HostFunctionCall *call = data;
    cudaError_t error = waits_for_stream(runtime, stream);
    if (!error)
        entry_call_program(call->function, call->data);
    return error;
}

EXPORT cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    HostFunctionCall call = {.function = function, .data = data};
    RETURN_LOCKED(graphs_submit(runtime, threads_stream(runtime, stream), call_host_function, &call,
                                sizeof call));
}

// Unlike a host function, a callback is called after an error too, and is told of it.
EXPORT cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                         void *data, unsigned flags) {
    (void)flags;
    callback(stream, cudaStreamSynchronize(stream), data);
    return cudaSuccess;
}

EXPORT cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    RETURN_LOCKED(STORE(event, as_pointer(streams_create_event(runtime->streams, flags))));
}

EXPORT cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

EXPORT cudaError_t cudaEventDestroy(cudaEvent_t event) {
    RETURN_LOCKED(streams_destroy_event(runtime->streams, as_address(event)));
}

EXPORT cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    RETURN_LOCKED(waits_record_event(runtime, as_address(event), threads_stream(runtime, stream)));
}

EXPORT cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream,
                                            unsigned flags) {
    (void)flags;
    return cudaEventRecord(event, stream);
}

EXPORT cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    RETURN_LOCKED(waits_for_event(runtime, as_address(event)));
}

EXPORT cudaError_t cudaEventQuery(cudaEvent_t event) {
    return cudaEventSynchronize(event);
}

EXPORT cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    RETURN_LOCKED(waits_elapsed_time(runtime, milliseconds, as_address(start), as_address(end)));
}
