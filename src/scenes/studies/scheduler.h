// Facts about a launch that take a while to find, such as counts and times. A frame asks for what
// it wants to show. A background thread works on what is missing, and answers are remembered.
#pragma once

#include "device/choice.h"
#include "scenes/state.h"

typedef struct {
    const Devices *devices;
    Settings settings;
    Cancel *cancel;
    LaunchThread about;
} Query;

typedef struct {
    size_t size; // of the answer, which starts as zero
    bool (*find)(const Query *query, void *answer, Error *error);
    void (*release)(void *answer); // NULL if it owns nothing; called after a failure too
    // One that is needed sooner interrupts the others. No frame is held back for a slow one.
    enum { QUERY_URGENT = -1, QUERY_QUICK, QUERY_SLOW } pace;
    int most_kept; // for large answers, unless the frames still ask for more
} QueryKind;

typedef struct Scheduler Scheduler;

Scheduler *scheduler_open(const Devices *devices);
void scheduler_close(Scheduler *queries);

// Forgets what the last frame wanted.
void scheduler_begin_frame(Scheduler *queries);

// The answer, which lasts until the next scheduler_work. NULL if it is not known yet, or could not
// be found; `failure` may be NULL, and is set only in the second case.
void *query_ask_about(Scheduler *queries, const QueryKind *kind, const Settings *settings,
                      LaunchThread about, const Error **failure);

static inline const void *query_ask(Scheduler *queries, const QueryKind *kind,
                                    const Settings *settings, const Error **failure) {
    return query_ask_about(queries, kind, settings, (LaunchThread){0}, failure);
}

// Works on what this frame wanted, and drops what it didn't. Waits up to `seconds`, and for slow
// kinds only if `patient`. True if there is a new answer.
bool scheduler_work(Scheduler *queries, double seconds, bool patient);

bool scheduler_is_busy(const Scheduler *queries);

// The error, if the GPU has failed during a study.
const Error *scheduler_gpu_error(const Scheduler *queries);
