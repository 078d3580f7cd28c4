// Runs the user's program again in the background, to get a new capture: when one of its files is
// saved, and when the view wants another of its launches. The captures belong to the cache.
#pragma once

#include "course/lessons/lesson.h"

// To make one, set `captures` and zero the rest. Its owner closes it.
typedef struct {
    CaptureCache *captures;
    Scheduler *scheduler;  // NULL until a program is on show
    uint64_t failed_stamp; // the stamp of the program's files when they last failed to build or run
} Rerun;

typedef enum {
    RERUN_NO_NEWS,
    RERUN_NEWS,        // the state has changed, and should be drawn again
    RERUN_NEW_CAPTURE, // it has a new capture too, so an old one may be ready for rerun_sweep
} RerunNews;

// Starts a run if one is needed, and puts the result of a finished one into the state. It never
// waits, so call it often. `lesson` may be NULL; its pages follow a program that has changed.
RerunNews rerun_poll(Rerun *rerun, State *state, Lesson *lesson);

// Frees the captures that the state and the lesson no longer use. Nothing else may be using them.
void rerun_sweep(Rerun *rerun, const State *state, const Lesson *lesson);

void rerun_close(Rerun *rerun);
