// The one scheduler of background work. A query asks for something that takes a while to find,
// such as a count, a time or a picture. Each frame asks for all that it wants. A worker finds what
// is missing, one query at a time, and the scheduler remembers the answers, and owns them.
#pragma once

#include "base/worker.h"
#include "device/choice.h"
#include "model/settings.h"

// What is asked. Two queries of one kind with equal keys have the same answer.
typedef struct {
    Settings settings;
    LaunchThread about;
    uint64_t numbers[2]; // the kind gives these their meaning
    const void *detail;  // and this; it is compared as an address
} QueryKey;

typedef struct {
    QueryKey key;
    const Devices *devices;
    Cancel *cancel;
    uint64_t serial; // differs each time that this scheduler starts on a query
} Query;

// A more urgent query interrupts a less urgent one. No frame waits for a slow one.
typedef enum { QUERY_URGENT = -1, QUERY_QUICK, QUERY_SLOW } QueryPace;

typedef struct {
    size_t size; // of the answer, which starts as zero
    bool (*find)(const Query *query, void *answer, Error *error);
    void (*release)(void *answer); // NULL if an answer owns nothing; called after a failure too
    QueryPace pace;
    int most_kept; // limits the number of large answers, unless a frame asks for more
    // For an answer that is shown while it is being found: see query_peek. This runs just before
    // `find`, on the asking thread. Its answer may be an old one that is no longer wanted, so that
    // buffers can be used again.
    void (*prepare)(const Query *query, void *answer);
} QueryKind;

typedef struct Scheduler Scheduler;

// The caller closes it. The devices are only passed on to the queries.
Scheduler *scheduler_open(const Devices *devices, WorkerKind worker);
void scheduler_close(Scheduler *queries);

// Stops the work and drops every answer, so that what the keys point to can be freed.
void scheduler_forget(Scheduler *queries);

// Forgets which queries the last frame wanted.
void scheduler_begin_frame(Scheduler *queries);

// The answer, which lasts until the next scheduler_work. It is NULL if it is not known yet, or
// could not be found. `failure` may be NULL, and is set only in the second case.
void *query_ask_key(Scheduler *queries, const QueryKind *kind, const QueryKey *key,
                    const Error **failure);

static inline void *query_ask_about(Scheduler *queries, const QueryKind *kind,
                                    const Settings *settings, LaunchThread about,
                                    const Error **failure) {
    return query_ask_key(queries, kind, &(QueryKey){*settings, about}, failure);
}

static inline const void *query_ask(Scheduler *queries, const QueryKind *kind,
                                    const Settings *settings, const Error **failure) {
    return query_ask_key(queries, kind, &(QueryKey){*settings}, failure);
}

// The unfinished answer, if the worker is on that query now; otherwise NULL. The kind must have a
// `prepare`.
const void *query_peek(const Scheduler *queries, const QueryKind *kind, const QueryKey *key);

// Works on what this frame wanted, and cancels what it did not. It waits up to `seconds`, but
// unless `patient` it waits only once for each query, and never for a slow one. True if there is a
// new answer.
bool scheduler_work(Scheduler *queries, double seconds, bool patient);

bool scheduler_is_busy(const Scheduler *queries);

// The error if the GPU has failed during a query, and otherwise NULL.
const Error *scheduler_gpu_error(const Scheduler *queries);
