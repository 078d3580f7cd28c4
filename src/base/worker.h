// A background thread that does one job at a time. One thread owns it and makes all these calls.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef struct Worker Worker;

// A job should return soon after `cancel` is set.
typedef void (*WorkerJob)(void *data, const atomic_bool *cancel);

Worker *worker_open(void);
void worker_close(Worker *worker); // cancels the job and waits for it

// Only while idle. `data` belongs to the job until worker_wait has returned true.
void worker_start(Worker *worker, WorkerJob job, void *data);
void worker_cancel(Worker *worker);

// True if the worker is idle, or becomes so within that time.
bool worker_wait(Worker *worker, double seconds);
