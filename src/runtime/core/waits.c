// Work is done as soon as it is asked for, so no wait takes any time: it only changes what counts
// as ordered. A stream that is being captured into a graph has done no work yet. There an event
// only carries the capture from one stream to another.
#include "runtime/core/waits.h"

#include "base/clock.h"
#include "runtime/core/graphs.h"
#include "runtime/core/order.h"

// runtime_wait prints what kernels have printed, and returns the error of one that has failed.
cudaError_t waits_for_device(Runtime *runtime) {
    cudaError_t error = runtime_wait(runtime);
    if (!error)
        order_wait_for_all(runtime);
    return error;
}

cudaError_t waits_for_stream(Runtime *runtime, StreamHandle handle) {
    cudaError_t error = runtime_wait(runtime);
    if (error)
        return error;

    Stream *stream = streams_find(runtime->streams, handle);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (stream->capture) {
        stream->capture->is_invalidated = true;
        runtime_blame(runtime,
                      "This waits for a stream that is being captured, whose work has not begun.",
                      "Wait after cudaStreamEndCapture and cudaGraphLaunch.");
        return cudaErrorStreamCaptureUnsupported;
    }

    order_wait_for_stream(runtime, stream);
    return cudaSuccess;
}

cudaError_t waits_for_event(Runtime *runtime, EventHandle handle) {
    cudaError_t error = runtime_wait(runtime);
    if (error)
        return error;

    const StreamEvent *event = streams_find_event(runtime->streams, handle);
    if (!event)
        return cudaErrorInvalidResourceHandle;

    order_wait_for_event(runtime, event);
    return cudaSuccess;
}

cudaError_t waits_record_event(Runtime *runtime, EventHandle event_handle,
                               StreamHandle stream_handle) {
    Stream *stream = streams_find(runtime->streams, stream_handle);
    StreamEvent *event = streams_find_event(runtime->streams, event_handle);
    if (!stream || !event)
        return cudaErrorInvalidResourceHandle;

    event->capture = stream->capture;
    if (event->capture)
        return cudaSuccess;

    event->is_recorded = true;
    event->seconds = clock_seconds();
    order_record_event(runtime, event, stream);
    return cudaSuccess;
}

// Makes a stream wait for an event, as cudaStreamWaitEvent does. The host does not wait.
cudaError_t waits_in_stream(Runtime *runtime, StreamHandle stream_handle,
                            EventHandle event_handle) {
    Stream *stream = streams_find(runtime->streams, stream_handle);
    const StreamEvent *event = streams_find_event(runtime->streams, event_handle);
    if (!stream || !event)
        return cudaErrorInvalidResourceHandle;

    if (event->capture)
        stream->capture = event->capture;
    else
        order_stream_waits(runtime, stream, event);
    return cudaSuccess;
}

static bool has_time(const StreamEvent *event) {
    return event && event->is_recorded && event->is_timed;
}

static void warn_of_unawaited_event(const Runtime *runtime, const StreamEvent *event) {
    Finding finding = {
        .kind = FINDING_MISSING_WAIT,
        .other.site = event->site,
        .is_warning = true,
        .account = "The event that was recorded on line " OTHER_LINE " may not have happened yet. "
                   "On a GPU this call then fails with cudaErrorNotReady, and gives no time.",
        .advice = "Call cudaEventSynchronize on that event first.",
    };
    runtime_report(runtime, finding);
}

cudaError_t waits_elapsed_time(Runtime *runtime, float *milliseconds, EventHandle start_handle,
                               EventHandle end_handle) {
    const StreamEvent *start = streams_find_event(runtime->streams, start_handle);
    const StreamEvent *end = streams_find_event(runtime->streams, end_handle);
    if (!has_time(start) || !has_time(end))
        return cudaErrorInvalidResourceHandle;

    if (!order_has_passed(runtime, end))
        warn_of_unawaited_event(runtime, end);
    if (!runtime->has_told_of_times)
        runtime_note(
            runtime,
            "the times that this program measures are the simulator's, and say nothing of a GPU's");
    runtime->has_told_of_times = true;

    if (!milliseconds)
        return cudaErrorInvalidValue;
    *milliseconds = (float)(1000 * (end->seconds - start->seconds));
    return cudaSuccess;
}
