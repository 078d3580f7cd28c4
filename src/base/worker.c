// A worker does one job at a time in the background, and has one place for it. The owner fills it,
// and the worker empties it when the job has ended. With a thread, both sides wait on one condition
// variable for that to change. With a fiber, nothing runs until the owner waits, and the wait is
// the job's slice of time.
#include "base/worker.h"

#include "base/clock.h"
#include "base/fiber.h"
#include "base/memory.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

// A GPU's part of a frame is over in less time than a sleeping thread takes to wake. So a wait
// spins for this long before it sleeps.
#define SPIN_SECONDS 5e-4
#define SHORTEST_SLICE_SECONDS 1e-3

struct Worker {
    Cancel cancel;          // first, so that its address is the worker's
    _Atomic(WorkerJob) job; // NULL while idle
    void *data;

    Fiber *fiber;     // NULL if the worker has a thread
    double slice_end; // by clock_seconds

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed; // signalled when `job` or `is_closing` changes
    bool is_closing;
};

static void run_job(Worker *worker) {
    WorkerJob job = worker->job;
    job(worker->data, &worker->cancel);
}

// Runs each job that the worker is given, on its thread, until the worker is closed.
static void *serve_on_thread(void *self) {
    Worker *worker = self;
    pthread_mutex_lock(&worker->lock);
    while (worker->job || !worker->is_closing) {
        if (!worker->job) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        pthread_mutex_unlock(&worker->lock);
        run_job(worker);
        pthread_mutex_lock(&worker->lock);
        worker->job = NULL;
        pthread_cond_broadcast(&worker->changed);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

// Runs each job that the worker is given, on its fiber. The fiber is only resumed if there is a
// job.
static void serve_in_slices(void *self) {
    Worker *worker = self;
    for (;;) {
        run_job(worker);
        worker->job = NULL;
        fiber_yield(worker->fiber);
    }
}

// Gives the thread back to the owner if the slice is over. A job reaches this through cancel_poll.
static void pause_if_late(Cancel *cancel) {
    Worker *worker = (Worker *)cancel;
    if (!cancel->is_requested && clock_seconds() >= worker->slice_end)
        fiber_yield(worker->fiber);
}

// Lets the fiber's job run for about so long, and returns whether the worker is then idle.
static bool run_slice(Worker *worker, double seconds) {
    worker->slice_end = clock_seconds() + MAX(seconds, SHORTEST_SLICE_SECONDS);
    if (worker->job)
        fiber_resume(worker->fiber);
    return !worker->job;
}

// Makes a condition variable whose deadlines are on the same clock as clock_seconds.
static void init_monotonic_condition(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

Worker *worker_open(WorkerKind kind) {
    Worker *worker = memory_alloc(1, sizeof *worker);
    init_monotonic_condition(&worker->changed);
    pthread_mutex_init(&worker->lock, NULL);

    if (kind == WORKER_SLICES) {
        worker->cancel.pause = pause_if_late;
        worker->fiber = fiber_open(serve_in_slices, worker);
    } else if (pthread_create(&worker->thread, NULL, serve_on_thread, worker) != 0) {
        abort(); // there is no room for one thread, so memory has run out
    }
    return worker;
}

void worker_close(Worker *worker) {
    worker_cancel(worker);
    pthread_mutex_lock(&worker->lock);
    worker->is_closing = true;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);

    if (worker->fiber) {
        run_slice(worker, 0); // a cancelled job does not pause, so it ends in this slice
        fiber_close(worker->fiber);
    } else {
        pthread_join(worker->thread, NULL);
    }

    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    free(worker);
}

void worker_start(Worker *worker, WorkerJob job, void *data) {
    pthread_mutex_lock(&worker->lock);
    assert(!worker->job);
    atomic_store(&worker->cancel.is_requested, false);
    worker->job = job;
    worker->data = data;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

void worker_cancel(Worker *worker) {
    atomic_store(&worker->cancel.is_requested, true);
}

static struct timespec timespec_of(double seconds) {
    time_t whole = (time_t)seconds;
    return (struct timespec){.tv_sec = whole, .tv_nsec = (long)((seconds - (double)whole) * 1e9)};
}

// Waits for the thread's job for at most so long, and returns whether the worker is then idle.
static bool wait_for_thread(Worker *worker, double seconds) {
    double start = clock_seconds();
    double spin_end = start + MIN(seconds, SPIN_SECONDS);
    while (worker->job && clock_seconds() < spin_end)
        continue;

    struct timespec deadline = timespec_of(start + seconds);
    bool has_time = seconds > 0;
    pthread_mutex_lock(&worker->lock);
    while (worker->job && has_time)
        has_time = pthread_cond_timedwait(&worker->changed, &worker->lock, &deadline) == 0;
    bool is_idle = !worker->job;
    pthread_mutex_unlock(&worker->lock);
    return is_idle;
}

bool worker_wait(Worker *worker, double seconds) {
    return worker->fiber ? run_slice(worker, seconds) : wait_for_thread(worker, seconds);
}
