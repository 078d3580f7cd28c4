// Runs the program on show again, in the background: when one of its files is saved, and when the
// view wants another of its launches.
#pragma once

#include "course/lessons/lesson.h"

// With the captures, and the rest zero, it is idle. Its owner closes it.
typedef struct {
    CaptureCache *captures;
    Scheduler *scheduler;
    uint64_t failed_stamp; // of the files, when they last failed to compile or run
} Rerun;

typedef enum { RERUN_NO_NEWS, RERUN_NEWS, RERUN_NEW_CAPTURE } RerunNews;

// To be called often. `lesson` may be NULL; its pages follow a program that has changed.
RerunNews rerun_poll(Rerun *rerun, State *state, Lesson *lesson);

// Frees the captures that are no longer shown. Nothing else may still be using them.
void rerun_sweep(Rerun *rerun, const State *state, const Lesson *lesson);

void rerun_close(Rerun *rerun);
