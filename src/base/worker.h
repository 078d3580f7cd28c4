// Does one job at a time in the background. One thread owns a worker and makes all these calls.
#pragma once

#include "base/cancel.h"

typedef struct Worker Worker;

typedef enum {
    // The job runs on a thread of its own.
    WORKER_THREAD,
    // The job runs on the owner's thread, inside worker_wait, and pauses in cancel_poll when its
    // slice of time is over. This is for platforms with no threads.
    WORKER_SLICES,
} WorkerKind;

// A job polls `cancel` often, and returns soon after that says to stop.
typedef void (*WorkerJob)(void *data, Cancel *cancel);

// The caller closes the worker. That cancels its job and waits for it.
Worker *worker_open(WorkerKind kind);
void worker_close(Worker *worker);

// The worker must be idle. `data` belongs to the job until worker_wait has returned true.
void worker_start(Worker *worker, WorkerJob job, void *data);

// Asks the job to stop, and does not wait for it.
void worker_cancel(Worker *worker);

// Returns true if the worker is idle, or becomes so within that time. A job in slices gets a short
// slice even if the time is 0, so that it moves on while its owner only looks.
bool worker_wait(Worker *worker, double seconds);
