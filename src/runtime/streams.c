// Streams and events. Work is done as it is asked for, so there is never any to wait for.
#include "runtime/memory.h"

#include "base/clock.h"

// The handles below this are the default streams'.
enum { FIRST_HANDLE = 16 };

static Handle *find(const Runtime *runtime, const void *handle) {
    uintptr_t index = (uintptr_t)handle - FIRST_HANDLE;
    return index < (uintptr_t)runtime->handles.count && runtime->handles.items[index].is_live
               ? &runtime->handles.items[index]
               : NULL;
}

static void *open_handle(Runtime *runtime, bool is_timed) {
    int index = runtime->handles.count;
    while (index > 0 && !runtime->handles.items[index - 1].is_live)
        index--;
    runtime->handles.count = index;
    *ARRAY_PUSH(&runtime->handles) = (Handle){true, .is_timed = is_timed};
    return as_pointer(FIRST_HANDLE + (uint64_t)index);
}

static cudaError_t close_handle(Runtime *runtime, const void *handle) {
    Handle *found = find(runtime, handle);
    if (found)
        found->is_live = false;
    return found ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

bool runtime_has_stream(const Runtime *runtime, cudaStream_t stream) {
    return (uintptr_t)stream < FIRST_HANDLE || find(runtime, stream);
}

static cudaError_t found_if(bool is_found) {
    return is_found ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

EXPORT cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags,
                                                int priority) {
    (void)flags, (void)priority;
    CALL(GIVE(stream, open_handle(runtime, false)));
}

EXPORT cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, 0);
}

EXPORT cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, 0);
}

EXPORT cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    CALL(close_handle(runtime, stream));
}

EXPORT cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    WAITING_CALL(found_if(runtime_has_stream(runtime, stream)));
}

EXPORT cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return cudaStreamSynchronize(stream);
}

EXPORT cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    (void)flags;
    CALL(found_if(runtime_has_stream(runtime, stream) && find(runtime, event)));
}

EXPORT cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    cudaError_t result = cudaStreamSynchronize(stream);
    if (!result)
        function(data);
    return result;
}

EXPORT cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                         void *data, unsigned flags) {
    (void)flags;
    callback(stream, cudaStreamSynchronize(stream), data);
    return cudaSuccess;
}

EXPORT cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    CALL(GIVE(event, open_handle(runtime, !(flags & cudaEventDisableTiming))));
}

EXPORT cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, 0);
}

EXPORT cudaError_t cudaEventDestroy(cudaEvent_t event) {
    CALL(close_handle(runtime, event));
}

static cudaError_t record(Runtime *runtime, Handle *event, cudaStream_t stream) {
    if (event)
        *event = (Handle){true, true, event->is_timed, clock_seconds()};
    return found_if(event && runtime_has_stream(runtime, stream));
}

EXPORT cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    CALL(record(runtime, find(runtime, event), stream));
}

EXPORT cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream,
                                            unsigned flags) {
    (void)flags;
    return cudaEventRecord(event, stream);
}

EXPORT cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    WAITING_CALL(found_if(find(runtime, event)));
}

EXPORT cudaError_t cudaEventQuery(cudaEvent_t event) {
    return cudaEventSynchronize(event);
}

static cudaError_t time_between(Runtime *runtime, float *milliseconds, const Handle *start,
                                const Handle *end) {
    if (!start || !end || !start->is_recorded || !end->is_recorded || !start->is_timed ||
        !end->is_timed)
        return cudaErrorInvalidResourceHandle;
    if (!runtime->has_told_of_times)
        runtime_note(
            runtime,
            "the times that this program measures are the simulator's, and say nothing of a GPU's");
    runtime->has_told_of_times = true;
    return GIVE(milliseconds, (float)(1000 * (end->time - start->time)));
}

EXPORT cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    CALL(time_between(runtime, milliseconds, find(runtime, start), find(runtime, end)));
}
