// Streams and events are each kept in an array, and a handle is an index plus FIRST_HANDLE. So a
// handle that is stale or made up is found to be invalid, where a pointer would crash. An entry is
// used again only when all those after it have been destroyed too.
#include "runtime/core/streams.h"

#include <stdlib.h>

// CUDA keeps the smallest handles for its default streams.
enum { FIRST_HANDLE = 16 };

struct Streams {
    Stream default_stream;
    ARRAY(Stream) others;
    ARRAY(StreamEvent) events;
};

Streams *streams_open(void) {
    Streams *streams = memory_alloc(1, sizeof *streams);
    streams->default_stream = (Stream){.is_live = true, .is_default = true};
    return streams;
}

void streams_close(Streams *streams) {
    streams_destroy_all(streams);
    vector_clock_clear(&streams->default_stream.clock);
    free(streams->others.items);
    free(streams->events.items);
    free(streams);
}

static uint64_t handle_of(int index) {
    return FIRST_HANDLE + (uint64_t)index;
}

StreamHandle streams_create(Streams *streams, unsigned flags, int priority) {
    while (streams->others.count && !streams->others.items[streams->others.count - 1].is_live)
        streams->others.count--;

    *ARRAY_PUSH(&streams->others) = (Stream){
        .is_live = true,
        .is_blocking = !(flags & cudaStreamNonBlocking),
        .priority = CLAMP(priority, HIGHEST_PRIORITY, LOWEST_PRIORITY),
    };
    return handle_of(streams->others.count - 1);
}

EventHandle streams_create_event(Streams *streams, unsigned flags) {
    while (streams->events.count && !streams->events.items[streams->events.count - 1].is_live)
        streams->events.count--;

    *ARRAY_PUSH(&streams->events) = (StreamEvent){
        .is_live = true,
        .is_timed = !(flags & cudaEventDisableTiming),
    };
    return handle_of(streams->events.count - 1);
}

// Returns a host thread's own default stream, which is made when it is first wanted.
StreamHandle streams_of_thread(Streams *streams, uint64_t thread) {
    for (int i = 0; i < streams->others.count; i++)
        if (streams->others.items[i].owner == thread)
            return handle_of(i);

    StreamHandle handle = streams_create(streams, cudaStreamDefault, LOWEST_PRIORITY);
    streams->others.items[handle - FIRST_HANDLE].owner = thread;
    return handle;
}

Stream *streams_find(Streams *streams, StreamHandle handle) {
    if (handle < FIRST_HANDLE)
        return &streams->default_stream;
    if (handle >= handle_of(streams->others.count))
        return NULL;

    Stream *stream = &streams->others.items[handle - FIRST_HANDLE];
    return stream->is_live ? stream : NULL;
}

StreamEvent *streams_find_event(Streams *streams, EventHandle handle) {
    if (handle < FIRST_HANDLE || handle >= handle_of(streams->events.count))
        return NULL;

    StreamEvent *event = &streams->events.items[handle - FIRST_HANDLE];
    return event->is_live ? event : NULL;
}

cudaError_t streams_destroy(Streams *streams, StreamHandle handle) {
    Stream *stream = streams_find(streams, handle);
    if (!stream || stream->is_default)
        return cudaErrorInvalidResourceHandle;

    vector_clock_clear(&stream->clock);
    *stream = (Stream){0};
    return cudaSuccess;
}

cudaError_t streams_destroy_event(Streams *streams, EventHandle handle) {
    StreamEvent *event = streams_find_event(streams, handle);
    if (!event)
        return cudaErrorInvalidResourceHandle;

    vector_clock_clear(&event->clock);
    *event = (StreamEvent){0};
    return cudaSuccess;
}

void streams_destroy_all(Streams *streams) {
    for (int i = 0; i < streams->others.count; i++)
        streams_destroy(streams, handle_of(i));
    for (int i = 0; i < streams->events.count; i++)
        streams_destroy_event(streams, handle_of(i));
}

bool streams_has_others(const Streams *streams) {
    for (int i = 0; i < streams->others.count; i++)
        if (streams->others.items[i].is_live)
            return true;
    return false;
}

// Takes every stream and event out of the capture of a graph.
void streams_leave_capture(Streams *streams, cudaGraph_t graph) {
    if (streams->default_stream.capture == graph)
        streams->default_stream.capture = NULL;
    for (int i = 0; i < streams->others.count; i++)
        if (streams->others.items[i].capture == graph)
            streams->others.items[i].capture = NULL;
    for (int i = 0; i < streams->events.count; i++)
        if (streams->events.items[i].capture == graph)
            streams->events.items[i].capture = NULL;
}
