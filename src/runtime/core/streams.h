// The streams and events that a program has made, which it names by handles. The Runtime owns them.
// A pointer to one lasts only until the next is made, or until another thread may have run.
#pragma once

#include "analysis/hazards/vector_clock.h"
#include "runtime/core/runtime.h"

typedef uint64_t StreamHandle;
typedef uint64_t EventHandle;

enum { DEFAULT_STREAM = 0 };

// The attributes of a stream that only tune its work. Zero stands for each one's default.
typedef struct {
    struct cudaAccessPolicyWindow window;
    int policy; // a cudaSynchronizationPolicy
    cudaLaunchMemSyncDomain domain;
    cudaLaunchMemSyncDomainMap domain_map;
    bool has_domain_map;
} StreamTuning;

// As in CUDA, a lower number is a higher priority.
enum { LOWEST_PRIORITY = 0, HIGHEST_PRIORITY = -5 };

// Some nodes of a graph, by their indices.
typedef ARRAY(int) NodeSet;

// Where a stream or an event stands in a capture.
typedef struct {
    cudaGraph_t graph; // NULL outside a capture
    NodeSet tails;     // the nodes that whatever comes next depends on
} CapturePoint;

// How often a stream or an event has been asked in vain whether its work is done.
typedef struct {
    uint32_t time; // in its lane, when it was last asked
    int refusals_at_time, refusals_in_a_row;
} Polling;

// What a stream and an event have in common, which is their first member.
typedef struct {
    uint64_t handle;
    bool is_live;
    uint64_t end_site; // where it was destroyed
} StreamObject;

typedef struct {
    StreamObject object;
    bool is_default;
    bool is_blocking; // it is another stream, whose work is ordered with the default stream's
    bool is_branch;   // it runs a branch of a graph, and the program never sees it
    StreamTuning tuning;
    int priority;
    uint64_t owner;     // the host's thread, for a per-thread default stream; otherwise 0
    int lane;           // its key in vector clocks; 0 until it is first used
    VectorClock *clock; // the work that is ordered before its next work
    CapturePoint capture;
    Polling polling;
} Stream;

typedef struct {
    StreamObject object;
    bool is_timed;
    bool is_recorded; // the fields below describe its last recording
    bool is_captured; // that was in a capture, where it only stands for an edge of the graph
    double seconds;
    uint64_t site;
    int lane;           // of the stream
    VectorClock *clock; // the work that is ordered before it
    CapturePoint capture;
    Polling polling;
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

// These do the same for a handle that the present call was given, and report one that is not valid.
Stream *streams_use(const Runtime *runtime, StreamHandle handle);
StreamEvent *streams_use_event(const Runtime *runtime, EventHandle handle);

// These are the program's calls. They warn of a handle that is not valid.
cudaError_t streams_destroy(Runtime *runtime, StreamHandle handle);
cudaError_t streams_destroy_event(Runtime *runtime, EventHandle handle);

// Destroys a stream that the runtime has made for itself.
void streams_discard(Streams *streams, StreamHandle handle);

// Destroys every event, and every stream but the default one. `site` is that of the call.
void streams_destroy_all(Streams *streams, uint64_t site);

// Returns the live stream after another, or the first for NULL. The default one is left out.
Stream *streams_next(const Streams *streams, const Stream *after);

// Takes every stream and event out of the capture of a graph.
void streams_leave_capture(Streams *streams, cudaGraph_t graph);
