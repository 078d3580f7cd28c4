// The one scheduler of background work. A query asks for something that takes a while to find,
// such as a count, a time or a picture. Each frame asks for all that it wants. A worker finds what
// is missing, one query at a time, and the scheduler remembers the answers, and owns them.
#pragma once

#include "analysis/replay/lockstep.h"
#include "base/worker.h"
#include "device/choice.h"
#include "ui/settings/element_ref.h"
#include "ui/settings/settings.h"

typedef struct Workload Workload; // speed.h

// Identifies a query. Two queries of one kind with equal keys have the same answer. A kind of query
// uses only the fields that it needs, and the rest are left zero.
typedef struct {
    Settings settings;        // the launch
    LaunchThread about;       // one of its blocks or threads
    ElementRef element;       // one of its arrays or elements
    WarpOrder warp_order;     // for a replay, the order in which the warps run
    int profile;              // for a forecast, the GPU that is modelled
    const Workload *workload; // for a speed, the work that is timed
    bool tries_first_block;   // for an explanation: see explain_ask_output

    // A kind of query that is defined in another folder gives these two its own meaning.
    uint64_t numbers[2];
    const void *detail; // it is compared by its address
} QueryKey;

// What a kind of query is given to work from.
typedef struct {
    QueryKey key;
    const Devices *devices;
    Cancel *cancel;
    uint64_t serial; // differs each time that this scheduler starts on a query
} Query;

// Opens an instance of the query's launch, of which only a few blocks are going to run. The caller
// closes it. Returns NULL on failure.
SimInstance *query_open_instance(const Query *query, KernelForm form, Error *error);

// A query's priority. A more urgent query interrupts a less urgent one, and no frame waits for a
// QUERY_SLOW one.
typedef enum { QUERY_URGENT = -1, QUERY_QUICK, QUERY_SLOW } QueryPace;

// How to answer one kind of query. Each kind is a constant, and is known by its address.
typedef struct {
    size_t size; // the answer's size in bytes; a new answer is zeroed
    // Fills in the answer. This runs on the worker.
    bool (*find)(const Query *query, void *answer, Error *error);
    // Frees what an answer owns, after a failure too. It is NULL if an answer owns nothing.
    void (*release)(void *answer);
    QueryPace pace;
    int most_kept; // if not 0, the most answers of this kind to keep, unless a frame asks for more
    // Initialises an answer that is shown while it is being found: see query_peek. This runs just
    // before `find`, on the asking thread. `answer` may be an old answer that is no longer wanted,
    // so that its buffers can be reused.
    void (*prepare)(const Query *query, void *answer);
} QueryKind;

typedef struct Scheduler Scheduler;

// A scheduler keeps this many answers, so one frame may ask for no more.
enum { MOST_ANSWERS = 160 };

// Makes a scheduler, which the caller closes. The devices are only passed on to the queries.
Scheduler *scheduler_open(const Devices *devices, WorkerKind worker);
void scheduler_close(Scheduler *queries);

// Stops the work and drops every answer, so that what the keys point to can be freed.
void scheduler_forget(Scheduler *queries);

// Forgets which queries the last frame wanted.
void scheduler_begin_frame(Scheduler *queries);

// Asks for an answer, which stays valid until the next scheduler_work. Returns NULL if the answer
// is not known yet, or if the query failed. Only a failure sets `failure`, which may be NULL.
void *query_ask_key(Scheduler *queries, const QueryKind *kind, const QueryKey *key,
                    const Error **failure);

// Like query_ask_key, for a key that has only a launch and one of its blocks or threads.
static inline void *query_ask_about(Scheduler *queries, const QueryKind *kind,
                                    const Settings *settings, LaunchThread about,
                                    const Error **failure) {
    QueryKey key = {.settings = *settings, .about = about};
    return query_ask_key(queries, kind, &key, failure);
}

// Like query_ask_key, for a key that has only a launch.
static inline const void *query_ask(Scheduler *queries, const QueryKind *kind,
                                    const Settings *settings, const Error **failure) {
    QueryKey key = {.settings = *settings};
    return query_ask_key(queries, kind, &key, failure);
}

// Returns the unfinished answer if the worker is running that query now, and otherwise NULL. The
// kind must have a `prepare`.
const void *query_peek(const Scheduler *queries, const QueryKind *kind, const QueryKey *key);

// Runs the queries that this frame asked for, and cancels any other. It waits up to `seconds`, but
// unless `patient` is set it waits only once for each query, and never for a slow one. Returns true
// if there is a new answer.
bool scheduler_work(Scheduler *queries, double seconds, bool patient);

const Devices *scheduler_devices(const Scheduler *queries);

// Whether the worker is running, or this frame has asked for something that is not known yet.
bool scheduler_is_busy(const Scheduler *queries);

// Returns the error if the GPU has failed during a query, and otherwise NULL.
const Error *scheduler_gpu_error(const Scheduler *queries);
