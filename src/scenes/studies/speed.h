// How fast a GPU runs a scene's kernel, and the baselines that it is held against.
#pragma once

#include "device/run.h"
#include "scenes/studies/scheduler.h"

typedef enum {
    SPEED_OF_KERNEL,     // with any launch that follows it
    SPEED_OF_CUBLAS,     // on the buffers of a matmul kernel
    SPEED_OF_COPY,       // from device to device, moving as many bytes as the kernel's buffers have
    SPEED_OF_ARITHMETIC, // multiply-adds alone
} SpeedOf;

typedef struct {
    double median, least, most; // seconds
    double work;                // FLOP for matmul and arithmetic, and else bytes read and written
} Speed;

static inline double speed_rate(Speed speed) {
    return speed.median > 0 ? speed.work / speed.median : 0;
}

enum { SPEED_MOST_RUNS = 9 };

typedef struct {
    Device *gpu;
    int runs;
    Cancel *cancel;
    // Sees the result of a first run, into poisoned outputs. May be NULL.
    bool (*check)(const Run *run, const Settings *settings, Error *error);
} Stopwatch;

// Short work is repeated within each run, so that the time to start it is hidden. It fails with
// ERROR_UNSUPPORTED if there is no cuBLAS, and with ERROR_TOO_SLOW sooner than risk a watchdog.
bool speed_measure(const Stopwatch *watch, SpeedOf what, const Settings *settings, Speed *speed,
                   Error *error);

// A Speed, or NULL until it is known.
const Speed *speed_ask(Scheduler *queries, SpeedOf what, const Settings *settings,
                       const Error **failure);

Plan speed_arithmetic_plan(int blocks, int turns);
