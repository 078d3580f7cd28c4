// Work is done as soon as it is asked for, so a wait mostly just changes what counts as ordered. It
// also runs the host functions that it covers, and lets the program's other threads catch up.
//
// A query could always say that the work is done. But then a program that ignores the answer would
// seem to have waited. So a query first says "not ready", as it may on a GPU, and gives in when the
// program keeps asking.
#include "runtime/core/waits.h"

#include "base/clock.h"
#include "runtime/core/graph_capture.h"
#include "runtime/core/host_functions.h"
#include "runtime/core/order.h"

// How often a query says "not ready" of the same work. If work keeps being added, it gives in after
// the second number.
enum { REFUSALS_AT_A_TIME = 3, MOST_REFUSALS_IN_A_ROW = 1000 };

// Makes the host wait for a mark, and clears its clock.
static void wait_for(Runtime *runtime, OrderMark mark) {
    if (runtime->host.let_others_run && order_is_busy(runtime, mark.clock))
        runtime->host.let_others_run(runtime->host.self);

    host_functions_run_before(runtime, mark.clock);
    order_host_waits(runtime, mark);
    vector_clock_clear(&mark.clock);
}

void waits_for_all(Runtime *runtime) {
    wait_for(runtime, order_end_of_all(runtime));
}

// A wait in the middle of a graph would order its nodes, so there it is put off until the end.
void waits_for_work(Runtime *runtime, StreamHandle handle) {
    const Stream *stream = streams_find(runtime->streams, handle);
    if (runtime->caller->graph_launch)
        runtime->caller->graph_launch->makes_host_wait = true;
    else if (stream)
        wait_for(runtime, order_end_of_stream(runtime, stream));
}

void waits_until_ready(Runtime *runtime, StreamHandle handle) {
    const Stream *stream = streams_find(runtime->streams, handle);
    if (stream)
        wait_for(runtime,
                 (OrderMark){.lane = stream->lane, .clock = order_before_work(runtime, stream)});
}

// runtime_wait prints what kernels have printed, and returns the error of one that has failed.
cudaError_t waits_for_device(Runtime *runtime) {
    cudaError_t error = graph_capture_check_device_wait(runtime);
    if (error)
        return error;

    waits_for_all(runtime);
    return runtime_wait(runtime);
}

cudaError_t waits_for_stream(Runtime *runtime, StreamHandle handle) {
    cudaError_t error = graph_capture_check_stream_wait(runtime, handle);
    if (error)
        return error;

    waits_for_work(runtime, handle);
    return runtime_wait(runtime);
}

// The mark's clock is still the event's.
static OrderMark mark_of(const StreamEvent *event) {
    return (OrderMark){.lane = event->lane, .clock = event->clock};
}

static cudaError_t find_awaited_event(Runtime *runtime, EventHandle handle, StreamEvent **event) {
    *event = streams_use_event(runtime, handle);
    return *event ? graph_capture_check_event_wait(runtime, *event)
                  : cudaErrorInvalidResourceHandle;
}

cudaError_t waits_for_event(Runtime *runtime, EventHandle handle) {
    StreamEvent *event;
    cudaError_t error = find_awaited_event(runtime, handle, &event);
    if (error)
        return error;

    OrderMark mark = {.lane = event->lane};
    vector_clock_join(&mark.clock, event->clock);
    wait_for(runtime, mark);
    return runtime_wait(runtime);
}

// Decides a query's answer. A thread that has slept has given the work the time that it needs.
static bool is_ready(const Runtime *runtime, Polling *polling, OrderMark mark) {
    uint32_t time = vector_clock_at(mark.clock, (uint64_t)mark.lane);
    if (polling->time != time)
        *polling = (Polling){.time = time, .refusals_in_a_row = polling->refusals_in_a_row};

    bool is_busy =
        order_is_busy(runtime, mark.clock) || host_functions_are_due_before(runtime, mark.clock);
    bool has_insisted = polling->refusals_at_time == REFUSALS_AT_A_TIME ||
                        polling->refusals_in_a_row == MOST_REFUSALS_IN_A_ROW;
    if (!is_busy || has_insisted || runtime->caller->has_slept || runtime->pending_error) {
        *polling = (Polling){0};
        return true;
    }
    polling->refusals_at_time++;
    polling->refusals_in_a_row++;
    return false;
}

cudaError_t waits_query_stream(Runtime *runtime, StreamHandle handle) {
    cudaError_t error = graph_capture_check_stream_wait(runtime, handle);
    if (error)
        return error;

    Stream *stream = streams_find(runtime->streams, handle);
    OrderMark end = order_end_of_stream(runtime, stream);
    bool is_done = is_ready(runtime, &stream->polling, end);
    vector_clock_clear(&end.clock);
    return is_done ? waits_for_stream(runtime, handle) : cudaErrorNotReady;
}

cudaError_t waits_query_event(Runtime *runtime, EventHandle handle) {
    StreamEvent *event;
    cudaError_t error = find_awaited_event(runtime, handle, &event);
    if (error)
        return error;

    bool is_done = is_ready(runtime, &event->polling, mark_of(event));
    return is_done ? waits_for_event(runtime, handle) : cudaErrorNotReady;
}

// Records an event, outside any capture. This is a NodeWork, whose data is the event's handle.
static cudaError_t record_now(Runtime *runtime, const void *data, StreamHandle handle) {
    StreamEvent *event = streams_use_event(runtime, *(const EventHandle *)data);
    if (!event)
        return cudaErrorInvalidResourceHandle;

    OrderMark mark = order_mark(runtime, streams_find(runtime->streams, handle));
    vector_clock_clear(&event->clock);
    event->clock = mark.clock;
    event->lane = mark.lane;
    event->is_recorded = true;
    event->is_captured = false;
    event->capture.graph = NULL;
    event->seconds = clock_seconds();
    event->site = runtime_identify_call(runtime);
    return cudaSuccess;
}

// Makes a stream wait for an event, outside any capture. This is a NodeWork like the last.
static cudaError_t wait_now(Runtime *runtime, const void *data, StreamHandle handle) {
    const StreamEvent *event = streams_use_event(runtime, *(const EventHandle *)data);
    if (!event)
        return cudaErrorInvalidResourceHandle;

    order_stream_waits(runtime, streams_find(runtime->streams, handle), mark_of(event));
    return cudaSuccess;
}

// Deals with a call that has flags. The only flag makes it *external*: it becomes a node of the
// graph, and so reaches an event outside it.
static cudaError_t add_external(Runtime *runtime, Stream *stream, unsigned flags, NodeWork run,
                                EventHandle event) {
    if (flags != cudaEventRecordExternal)
        return runtime_blame(runtime, "The flags are none that this call has.", "Give 0.");
    if (!stream->capture.graph) {
        runtime_blame(runtime, "This flag is only for a stream that is being captured.", "Give 0.");
        return cudaErrorIllegalState;
    }

    graph_capture_add(runtime, stream,
                      (WorkOrder){.run = run, .data = &event, .size = sizeof event});
    return cudaSuccess;
}

cudaError_t waits_record_event(Runtime *runtime, EventHandle event_handle,
                               StreamHandle stream_handle, unsigned flags) {
    Stream *stream;
    cudaError_t error = graph_capture_check_stream(runtime, stream_handle, &stream);
    if (error)
        return error;
    StreamEvent *event = streams_use_event(runtime, event_handle);
    if (!event)
        return cudaErrorInvalidResourceHandle;

    if (flags)
        return add_external(runtime, stream, flags, record_now, event_handle);
    if (!stream->capture.graph)
        return record_now(runtime, &event_handle, stream_handle);

    event->is_captured = true;
    event->site = runtime_identify_call(runtime);
    graph_capture_record(stream, event);
    return cudaSuccess;
}

cudaError_t waits_in_stream(Runtime *runtime, StreamHandle stream_handle, EventHandle event_handle,
                            unsigned flags) {
    Stream *stream;
    cudaError_t error = graph_capture_check_stream(runtime, stream_handle, &stream);
    if (error)
        return error;
    const StreamEvent *event = streams_use_event(runtime, event_handle);
    if (!event)
        return cudaErrorInvalidResourceHandle;

    if (flags)
        return add_external(runtime, stream, flags, wait_now, event_handle);
    if (stream->capture.graph || event->is_captured)
        return graph_capture_wait(runtime, stream, event);
    return wait_now(runtime, &event_handle, stream_handle);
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

// Checks that an event has a time.
static cudaError_t check_timed(const Runtime *runtime, const StreamEvent *event) {
    if (!event)
        return cudaErrorInvalidResourceHandle;
    if (event->is_captured)
        return graph_capture_blame_event(runtime, event);
    if (event->is_recorded && event->is_timed)
        return cudaSuccess;

    Finding finding = {
        .kind = FINDING_INVALID_CALL,
        .is_warning = true,
        .account = "An event has no time, so this call fails and gives none.",
        .advice = event->is_timed ? "Call cudaEventRecord on both events first."
                                  : "Create both events without cudaEventDisableTiming.",
    };
    runtime_report(runtime, finding);
    return cudaErrorInvalidResourceHandle;
}

cudaError_t waits_elapsed_time(Runtime *runtime, float *milliseconds, EventHandle start_handle,
                               EventHandle end_handle) {
    const StreamEvent *start = streams_use_event(runtime, start_handle);
    cudaError_t error = check_timed(runtime, start);
    if (error)
        return error;
    const StreamEvent *end = streams_use_event(runtime, end_handle);
    error = check_timed(runtime, end);
    if (error)
        return error;

    if (!order_has_passed(runtime, mark_of(end)))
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
