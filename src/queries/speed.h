// The one timer of work on a GPU: how fast a scene's kernel runs, or a baseline that it is held
// against.
#pragma once

#include "queries/scheduler.h"

typedef struct {
    double median, least, most; // seconds
    double work;                // FLOP for arithmetic, and otherwise bytes read and written
} Speed;

static inline double speed_rate(Speed speed) {
    return speed.median > 0 ? speed.work / speed.median : 0;
}

// What a workload is given each time that it is started.
typedef struct {
    const Run *run;
    const Settings *settings;
    void *own; // from the workload's `open`
} WorkloadJob;

// Something to time. All but `plan` may be NULL.
typedef struct {
    const char *name; // for errors, in place of the main kernel's
    // Plans the buffers and their inputs, and returns the amount of work.
    double (*plan)(const Device *gpu, const Settings *settings, Plan *plan);
    // Starts the work on the GPU, in place of the plan's main launch and those that follow it.
    bool (*start)(const WorkloadJob *job, Error *error);
    void *(*open)(Error *error); // NULL is a failure
    void (*close)(void *own);
    bool fills_outputs; // of the scene, so that they can be checked
} Workload;

// The scene's own kernel; a copy from device to device that moves as many bytes as that kernel's
// buffers have; and multiply-adds alone.
extern const Workload kernel_workload, copy_workload, arithmetic_workload;

enum { SPEED_MOST_RUNS = 9 };

// Its owner frees the run, which keeps the buffers from one measurement to the next.
typedef struct {
    Device *gpu;
    int runs;
    Cancel *cancel;
    // Sees the result of a first run, into poisoned outputs. May be NULL.
    bool (*check)(const Run *run, const Settings *settings, Error *error);
    Run run;
} Stopwatch;

// Short work is repeated within each run, so that the time to start it is hidden. This fails with
// ERROR_TOO_SLOW sooner than risk a watchdog.
bool speed_measure(Stopwatch *watch, const Workload *workload, const Settings *settings,
                   Speed *speed, Error *error);

// NULL until the speed is known.
const Speed *speed_ask(Scheduler *queries, const Workload *workload, const Settings *settings,
                       const Error **failure);

Plan speed_arithmetic_plan(int blocks, int turns);
