// Streams and events. Work is done as it is asked for, so a wait only changes what is ordered.
#include "runtime/streams.h"

#include "base/clock.h"
#include "runtime/graphs.h"
#include "runtime/memory.h"
#include "runtime/order.h"

#include <unistd.h>

// The handles below this are the default streams'.
enum { FIRST_HANDLE = 16 };

static _Thread_local bool defaults_to_own;

static Handle *find(const Runtime *runtime, const void *handle) {
    uintptr_t index = (uintptr_t)handle - FIRST_HANDLE;
    return index < (uintptr_t)runtime->handles.count && runtime->handles.items[index].is_live
               ? &runtime->handles.items[index]
               : NULL;
}

static void *open_handle(Runtime *runtime, Handle handle) {
    int index = runtime->handles.count;
    while (index > 0 && !runtime->handles.items[index - 1].is_live)
        index--;
    runtime->handles.count = index;
    handle.is_live = true;
    *ARRAY_PUSH(&runtime->handles) = handle;
    return as_pointer(FIRST_HANDLE + (uint64_t)index);
}

static cudaError_t close_handle(Runtime *runtime, const void *handle) {
    Handle *found = find(runtime, handle);
    if (!found)
        return cudaErrorInvalidResourceHandle;
    vector_clock_clear(&found->clock);
    *found = (Handle){0};
    return cudaSuccess;
}

void streams_reset(Runtime *runtime) {
    for (; runtime->handles.count; runtime->handles.count--)
        vector_clock_clear(&runtime->handles.items[runtime->handles.count - 1].clock);
}

void streams_default_to_own(bool is_own) {
    defaults_to_own = is_own;
}

Handle *streams_find(Runtime *runtime, cudaStream_t stream) {
    if (stream != cudaStreamPerThread && (stream || !defaults_to_own))
        return (uintptr_t)stream < FIRST_HANDLE ? &runtime->default_stream : find(runtime, stream);
    pid_t thread = gettid();
    for (int i = 0; i < runtime->handles.count; i++)
        if (runtime->handles.items[i].owner == thread)
            return &runtime->handles.items[i];
    return find(
        runtime,
        open_handle(runtime, (Handle){.is_stream = true, .is_blocking = true, .owner = thread}));
}

static cudaError_t found_if(bool is_found) {
    return is_found ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

EXPORT cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags,
                                                int priority) {
    Handle made = {.priority = CLAMP(priority, HIGHEST_PRIORITY, 0),
                   .is_stream = true,
                   .is_blocking = !(flags & cudaStreamNonBlocking)};
    CALL(GIVE(stream, open_handle(runtime, made)));
}

EXPORT cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, 0);
}

EXPORT cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, 0);
}

EXPORT cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    const Handle *found;
    CALL((found = streams_find(runtime, stream)) ? GIVE(priority, found->priority)
                                                 : found_if(false));
}

EXPORT cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    const Handle *found;
    CALL((found = streams_find(runtime, stream))
             ? GIVE(flags, found->is_stream && !found->is_blocking ? cudaStreamNonBlocking
                                                                   : cudaStreamDefault)
             : found_if(false));
}

EXPORT cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    CALL(close_handle(runtime, stream));
}

static cudaError_t wait_for_stream(Runtime *runtime, Handle *stream) {
    if (stream && stream->capture)
        return graphs_refuse_wait(runtime, stream);
    if (stream)
        order_wait_for_stream(runtime, stream);
    return found_if(stream);
}

EXPORT cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    WAITING_CALL(wait_for_stream(runtime, streams_find(runtime, stream)));
}

EXPORT cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return cudaStreamSynchronize(stream);
}

static cudaError_t make_wait(Runtime *runtime, cudaStream_t handle, cudaEvent_t event) {
    Handle *stream = streams_find(runtime, handle);
    if (stream && find(runtime, event) && find(runtime, event)->capture)
        stream->capture = find(runtime, event)->capture;
    else if (stream && find(runtime, event))
        order_stream_waits(runtime, stream, find(runtime, event));
    return found_if(stream && find(runtime, event));
}

EXPORT cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    (void)flags;
    CALL(make_wait(runtime, stream, event));
}

typedef struct {
    cudaHostFn_t function;
    void *data;
} HostWork;

// A host function may tell the program that the stream has come so far, so it counts as a wait.
static cudaError_t call_host(Runtime *runtime, const void *data, cudaStream_t stream) {
    const HostWork *work = data;
    cudaError_t result = cudaStreamSynchronize(stream);
    if (result)
        return result;
    // The function may wait for a thread that is about to make a call.
    int depth = runtime->depth;
    for (int i = 0; i < depth; i++)
        runtime_leave(runtime, cudaSuccess);
    work->function(work->data);
    for (int i = 0; i < depth; i++)
        runtime_enter();
    return cudaSuccess;
}

EXPORT cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    HostWork work = {.function = function, .data = data};
    CALL(graphs_capture(runtime, stream, call_host, &work, sizeof work)
             ? cudaSuccess
             : call_host(runtime, &work, stream));
}

EXPORT cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                         void *data, unsigned flags) {
    (void)flags;
    callback(stream, cudaStreamSynchronize(stream), data);
    return cudaSuccess;
}

EXPORT cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    CALL(
        GIVE(event, open_handle(runtime, (Handle){.is_timed = !(flags & cudaEventDisableTiming)})));
}

EXPORT cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, 0);
}

EXPORT cudaError_t cudaEventDestroy(cudaEvent_t event) {
    CALL(close_handle(runtime, event));
}

static cudaError_t record(Runtime *runtime, cudaEvent_t event_handle, cudaStream_t stream_handle) {
    Handle *stream = streams_find(runtime, stream_handle);
    Handle *event = find(runtime, event_handle);
    if (!event || !stream)
        return cudaErrorInvalidResourceHandle;
    if ((event->capture = stream->capture))
        return cudaSuccess;
    event->is_recorded = true;
    event->time = clock_seconds();
    order_record_event(runtime, event, stream);
    return cudaSuccess;
}

EXPORT cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    CALL(record(runtime, event, stream));
}

EXPORT cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream,
                                            unsigned flags) {
    (void)flags;
    return cudaEventRecord(event, stream);
}

static cudaError_t wait_for_event(Runtime *runtime, const Handle *event) {
    if (event)
        order_wait_for_event(runtime, event);
    return found_if(event);
}

EXPORT cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    WAITING_CALL(wait_for_event(runtime, find(runtime, event)));
}

EXPORT cudaError_t cudaEventQuery(cudaEvent_t event) {
    return cudaEventSynchronize(event);
}

static cudaError_t time_between(Runtime *runtime, float *milliseconds, const Handle *start,
                                const Handle *end) {
    if (!start || !end || !start->is_recorded || !end->is_recorded || !start->is_timed ||
        !end->is_timed)
        return cudaErrorInvalidResourceHandle;
    if (!order_has_passed(runtime, end))
        runtime_report(runtime,
                       (Finding){
                           .kind = FINDING_MISSING_WAIT,
                           .other.site = end->site,
                           .is_warning = true,
                           .words = "The event that was recorded on line " OTHER_LINE
                                    " may not have happened yet. On a GPU this call then "
                                    "fails with cudaErrorNotReady, and gives no time.",
                           .advice = "Call cudaEventSynchronize on that event first.",
                       },
                       runtime_site(0));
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
