// Runs the program on show again, in the background: when a file of it is saved, and when the view
// wants another of its launches.
#pragma once

#include "base/worker.h"
#include "program/capture_cache.h"
#include "scenes/lessons/lesson.h"

// Zero, with a library, is idle.
typedef struct {
    CaptureCache *captures;
    Worker *worker;
    const Capture *from; // while it runs
    uint64_t stamp;      // of that one's files, when it began
    uint64_t failed_stamp;
    CaptureJob job;
    bool is_compared;
    Capture *made;
    Error error;
} Rerun;

typedef enum { RERUN_NO_NEWS, RERUN_NEWS, RERUN_NEW_CAPTURE } RerunNews;

// To be called often. `lesson` may be NULL; its pages follow a program that has changed.
RerunNews rerun_poll(Rerun *rerun, State *state, Lesson *lesson);

// Frees the captures that are no longer shown. Nothing else may still be using them.
void rerun_sweep(Rerun *rerun, const State *state, const Lesson *lesson);

void rerun_close(Rerun *rerun);
