// The streams and events that a program has made, which it names by handles. The Runtime owns them.
// A pointer to one lasts only until the next is made.
#pragma once

#include "analysis/hazards/vector_clock.h"
#include "runtime/core/runtime.h"

typedef uint64_t StreamHandle;
typedef uint64_t EventHandle;

enum { DEFAULT_STREAM = 0 };

// As in CUDA, a lower number is a higher priority.
enum { LOWEST_PRIORITY = 0, HIGHEST_PRIORITY = -5 };

typedef struct {
    bool is_live;
    bool is_default;
    bool is_blocking; // it is another stream, whose work is ordered with the default stream's
    int priority;
    uint64_t owner;      // the host's thread, for a per-thread default stream; otherwise 0
    int lane;            // its key in vector clocks; 0 until it is first used
    VectorClock *clock;  // the work that is ordered before its next work
    cudaGraph_t capture; // the graph that its work goes to while it is being captured, or NULL
} Stream;

typedef struct {
    bool is_live;
    bool is_timed;
    bool is_recorded; // the next four fields describe its last recording
    double seconds;
    uint64_t site;
    int lane;            // of the stream
    VectorClock *clock;  // the work that is ordered before it
    cudaGraph_t capture; // the graph of the stream, if that was being captured; or NULL
} StreamEvent;

typedef struct Streams Streams;

Streams *streams_open(void);
void streams_close(Streams *streams);

// `flags` are those of cudaStreamCreateWithFlags and of cudaEventCreateWithFlags.
StreamHandle streams_create(Streams *streams, unsigned flags, int priority);
EventHandle streams_create_event(Streams *streams, unsigned flags);

// Returns the default stream of one of the host's threads, making it if need be. `thread` is any
// number but 0 that tells the threads apart.
StreamHandle streams_of_thread(Streams *streams, uint64_t thread);

// These return NULL if the handle is not valid.
Stream *streams_find(Streams *streams, StreamHandle handle);
StreamEvent *streams_find_event(Streams *streams, EventHandle handle);

cudaError_t streams_destroy(Streams *streams, StreamHandle handle);
cudaError_t streams_destroy_event(Streams *streams, EventHandle handle);

// Destroys every event, and every stream but the default one.
void streams_destroy_all(Streams *streams);

// Whether any stream exists apart from the default one.
bool streams_has_others(const Streams *streams);

// Takes every stream and event out of the capture of a graph.
void streams_leave_capture(Streams *streams, cudaGraph_t graph);
