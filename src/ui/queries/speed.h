// Times work on a GPU: a scene's kernel, or a baseline that the kernel is compared with. All
// benchmarks use this timer.
#pragma once

#include "ui/queries/scheduler.h"

typedef struct {
    double median, least, most; // seconds
    double work;                // FLOP for arithmetic, and otherwise bytes read and written
} Speed;

// Returns the work done in a second, or 0 if nothing was timed.
static inline double speed_rate(Speed speed) {
    return speed.median > 0 ? speed.work / speed.median : 0;
}

// What a workload is given each time that it is started.
typedef struct {
    const Run *run;
    const Settings *settings;
    void *own; // what the workload's `open` returned
} WorkloadJob;

// Work that can be timed. Every pointer except `plan` may be NULL.
struct Workload {
    const char *name; // for errors, in place of the main kernel's
    // Plans the buffers and their inputs, and returns the amount of work.
    double (*plan)(const Device *gpu, const Settings *settings, Plan *plan);
    // Starts the work on the GPU, in place of the plan's main launch and those that follow it.
    bool (*start)(const WorkloadJob *job, Error *error);
    // These set up and free whatever `start` needs, such as a library. `open` fails with NULL.
    void *(*open)(Error *error);
    void (*close)(void *own);
    bool fills_outputs; // the work writes the scene's outputs, so they can be checked
};

// These time, in order: the scene's own kernel; a device-to-device copy that moves as many bytes as
// that kernel's buffers hold; and a kernel of nothing but multiply-adds.
extern const Workload kernel_workload, copy_workload, arithmetic_workload;

enum { SPEED_MOST_RUNS = 9 };

// The settings for timing, and a Run that keeps the buffers from one measurement to the next. The
// Stopwatch's owner frees `run`.
typedef struct {
    Device *gpu;
    int runs; // how many times to take the median of; at most SPEED_MOST_RUNS
    Cancel *cancel;
    // Checks the result of a first run, whose outputs were filled with poison beforehand. May be
    // NULL.
    bool (*check)(const Run *run, const Settings *settings, Error *error);
    Run run;
} Stopwatch;

// Times a workload. Short work is repeated within each run, to hide the launch overhead. Fails with
// ERROR_TOO_SLOW if a display's watchdog might kill the kernel.
bool speed_measure(Stopwatch *watch, const Workload *workload, const Settings *settings,
                   Speed *speed, Error *error);

// Asks for a workload's speed in the background. Returns NULL until the speed is known.
const Speed *speed_ask(Scheduler *queries, const Workload *workload, const Settings *settings,
                       const Error **failure);

// Returns the plan of arithmetic_workload, with a given grid and length of loop.
Plan speed_arithmetic_plan(int blocks, int iterations);
