// Streams and events are each kept in an array. A handle has an entry's index in its low half, and
// a serial number in its high half. So a handle that is stale or made up is found to be invalid,
// where a GPU's runtime may crash, even when its entry has been used again.
#include "runtime/core/streams.h"

#include <stdlib.h>

enum { SERIAL_SHIFT = 32 };

// CUDA has three names for its default streams: 0, cudaStreamLegacy and cudaStreamPerThread.
enum { DEFAULT_HANDLES = 3 };

// So that a destroyed entry can still say where that happened, none is used again until an array
// has this many.
enum { LEAST_ENTRIES = 64 };

struct Streams {
    Stream default_stream;
    ARRAY(Stream) others;
    ARRAY(StreamEvent) events;
    uint32_t last_serial;
};

Streams *streams_open(void) {
    Streams *streams = memory_alloc(1, sizeof *streams);
    streams->default_stream = (Stream){.object.is_live = true, .is_default = true};
    return streams;
}

void streams_close(Streams *streams) {
    streams_destroy_all(streams, 0);
    vector_clock_clear(&streams->default_stream.clock);
    free(streams->others.items);
    free(streams->events.items);
    free(streams);
}

static StreamObject new_object(Streams *streams, int index) {
    uint64_t serial = ++streams->last_serial;
    return (StreamObject){.handle = serial << SERIAL_SHIFT | (uint64_t)index, .is_live = true};
}

StreamHandle streams_create(Streams *streams, unsigned flags, int priority) {
    int index = MIN(streams->others.count, LEAST_ENTRIES);
    while (index < streams->others.count && streams->others.items[index].object.is_live)
        index++;
    if (index == streams->others.count)
        ARRAY_PUSH(&streams->others);

    streams->others.items[index] = (Stream){
        .object = new_object(streams, index),
        .is_blocking = !(flags & cudaStreamNonBlocking),
        .priority = CLAMP(priority, HIGHEST_PRIORITY, LOWEST_PRIORITY),
    };
    return streams->others.items[index].object.handle;
}

// A program may keep very many events, so only the last entries are looked at for a free one.
EventHandle streams_create_event(Streams *streams, unsigned flags) {
    while (streams->events.count > LEAST_ENTRIES &&
           !streams->events.items[streams->events.count - 1].object.is_live)
        streams->events.count--;

    StreamEvent event = {
        .object = new_object(streams, streams->events.count),
        .is_timed = !(flags & cudaEventDisableTiming),
    };
    *ARRAY_PUSH(&streams->events) = event;
    return event.object.handle;
}

StreamHandle streams_of_thread(Streams *streams, uint64_t thread) {
    for (const Stream *it = streams_next(streams, NULL); it; it = streams_next(streams, it))
        if (it->owner == thread)
            return it->object.handle;

    StreamHandle handle = streams_create(streams, cudaStreamDefault, LOWEST_PRIORITY);
    streams_find(streams, handle)->owner = thread;
    return handle;
}

// These two return a handle's entry, even if it has been destroyed, or else NULL.
static Stream *stream_entry(Streams *streams, StreamHandle handle) {
    if (handle < DEFAULT_HANDLES)
        return &streams->default_stream;

    uint32_t index = (uint32_t)handle;
    bool exists = index < (uint32_t)streams->others.count &&
                  streams->others.items[index].object.handle == handle;
    return exists ? &streams->others.items[index] : NULL;
}

static StreamEvent *event_entry(const Streams *streams, EventHandle handle) {
    uint32_t index = (uint32_t)handle;
    bool exists = index < (uint32_t)streams->events.count &&
                  streams->events.items[index].object.handle == handle;
    return exists ? &streams->events.items[index] : NULL;
}

Stream *streams_find(Streams *streams, StreamHandle handle) {
    Stream *stream = stream_entry(streams, handle);
    return stream && stream->object.is_live ? stream : NULL;
}

StreamEvent *streams_find_event(Streams *streams, EventHandle handle) {
    StreamEvent *event = event_entry(streams, handle);
    return event && event->object.is_live ? event : NULL;
}

// Reports a handle that is not valid. `noun` is "stream" or "event", and `entry` may be NULL.
static void report_handle(const Runtime *runtime, const char *noun, const StreamObject *entry,
                          bool is_being_destroyed) {
    uint64_t end_site = entry ? entry->end_site : 0;
    Text words = text_format("The %s has been destroyed, or was never created", noun);
    if (end_site)
        words = text_format("The %s was destroyed on line " OTHER_LINE, noun);
    text_append(&words, ". On a GPU this call fails, or crashes the program.");

    Text advice = text_format("Create the %s first, and destroy it only after its last use.", noun);
    if (is_being_destroyed)
        advice = text_format("Destroy each %s just once, and before any cudaDeviceReset.", noun);

    Finding finding = {
        .kind = FINDING_INVALID_CALL,
        .other.site = end_site,
        .is_warning = is_being_destroyed,
        .account = words.s,
        .advice = advice.s,
    };
    runtime_report(runtime, finding);
}

Stream *streams_use(const Runtime *runtime, StreamHandle handle) {
    Stream *stream = stream_entry(runtime->streams, handle);
    if (stream && stream->object.is_live)
        return stream;

    report_handle(runtime, "stream", (const StreamObject *)stream, false);
    return NULL;
}

StreamEvent *streams_use_event(const Runtime *runtime, EventHandle handle) {
    StreamEvent *event = event_entry(runtime->streams, handle);
    if (event && event->object.is_live)
        return event;

    report_handle(runtime, "event", (const StreamObject *)event, false);
    return NULL;
}

static void leave_capture(CapturePoint *point) {
    free(point->tails.items);
    *point = (CapturePoint){0};
}

static void end_stream(Stream *stream, uint64_t site) {
    vector_clock_clear(&stream->clock);
    leave_capture(&stream->capture);
    *stream = (Stream){.object = {.handle = stream->object.handle, .end_site = site}};
}

static void end_event(StreamEvent *event, uint64_t site) {
    vector_clock_clear(&event->clock);
    leave_capture(&event->capture);
    *event = (StreamEvent){.object = {.handle = event->object.handle, .end_site = site}};
}

// Destructors often destroy a null handle, which does no harm, so that gets no warning.
cudaError_t streams_destroy(Runtime *runtime, StreamHandle handle) {
    Stream *stream = stream_entry(runtime->streams, handle);
    if (stream && stream->is_default)
        return cudaErrorInvalidResourceHandle;
    if (!stream || !stream->object.is_live) {
        report_handle(runtime, "stream", (const StreamObject *)stream, true);
        return cudaErrorInvalidResourceHandle;
    }

    end_stream(stream, runtime_identify_call(runtime));
    return cudaSuccess;
}

cudaError_t streams_destroy_event(Runtime *runtime, EventHandle handle) {
    StreamEvent *event = event_entry(runtime->streams, handle);
    if (!handle)
        return cudaErrorInvalidResourceHandle;
    if (!event || !event->object.is_live) {
        report_handle(runtime, "event", (const StreamObject *)event, true);
        return cudaErrorInvalidResourceHandle;
    }

    end_event(event, runtime_identify_call(runtime));
    return cudaSuccess;
}

void streams_discard(Streams *streams, StreamHandle handle) {
    Stream *stream = streams_find(streams, handle);
    if (stream)
        end_stream(stream, 0);
}

void streams_destroy_all(Streams *streams, uint64_t site) {
    for (Stream *it = streams_next(streams, NULL); it; it = streams_next(streams, it))
        end_stream(it, site);
    for (int i = 0; i < streams->events.count; i++)
        if (streams->events.items[i].object.is_live)
            end_event(&streams->events.items[i], site);
}

Stream *streams_next(const Streams *streams, const Stream *after) {
    int first = after ? (int)(after - streams->others.items) + 1 : 0;
    for (int i = first; i < streams->others.count; i++)
        if (streams->others.items[i].object.is_live)
            return &streams->others.items[i];
    return NULL;
}

void streams_leave_capture(Streams *streams, cudaGraph_t graph) {
    for (int i = 0; i < streams->others.count; i++)
        if (streams->others.items[i].capture.graph == graph)
            leave_capture(&streams->others.items[i].capture);
    for (int i = 0; i < streams->events.count; i++)
        if (streams->events.items[i].capture.graph == graph)
            leave_capture(&streams->events.items[i].capture);
}
