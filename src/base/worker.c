#include "base/worker.h"

#include "base/clock.h"
#include "base/fiber.h"
#include "base/memory.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

#define SPIN_SECONDS 5e-4
#define SHORTEST_SLICE_SECONDS 1e-3

struct Worker {
    Cancel cancel;          // first, so that its address is the worker's
    _Atomic(WorkerJob) job; // NULL while idle
    void *data;

    Fiber *fiber; // NULL if the worker has a thread
    double slice_end;

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool closing;
};

static void *serve(void *self) {
    Worker *worker = self;
    pthread_mutex_lock(&worker->lock);
    while (worker->job || !worker->closing) {
        if (!worker->job) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        pthread_mutex_unlock(&worker->lock);
        atomic_load (&worker->job)(worker->data, &worker->cancel);
        pthread_mutex_lock(&worker->lock);
        worker->job = NULL;
        pthread_cond_broadcast(&worker->changed);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

static void serve_in_slices(void *self) {
    for (Worker *worker = self;; fiber_yield(worker->fiber)) {
        atomic_load (&worker->job)(worker->data, &worker->cancel);
        worker->job = NULL;
    }
}

static void pause_if_late(Cancel *cancel) {
    Worker *worker = (Worker *)cancel;
    if (!cancel->is_requested && clock_seconds() >= worker->slice_end)
        fiber_yield(worker->fiber);
}

static bool run_slice(Worker *worker, double seconds) {
    worker->slice_end = clock_seconds() + MAX(seconds, SHORTEST_SLICE_SECONDS);
    if (worker->job)
        fiber_resume(worker->fiber);
    return !worker->job;
}

Worker *worker_open(WorkerKind kind) {
    Worker *worker = memory_alloc(1, sizeof *worker);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&worker->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&worker->lock, NULL);
    if (kind == WORKER_SLICES) {
        worker->cancel.pause = pause_if_late;
        worker->fiber = fiber_open(serve_in_slices, worker);
    } else if (pthread_create(&worker->thread, NULL, serve, worker) != 0) {
        abort(); // there is no room for one thread, so memory has run out
    }
    return worker;
}

void worker_close(Worker *worker) {
    worker_cancel(worker);
    pthread_mutex_lock(&worker->lock);
    worker->closing = true;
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

bool worker_wait(Worker *worker, double seconds) {
    if (worker->fiber)
        return run_slice(worker, seconds);
    double start = clock_seconds();
    double end = start + seconds;
    // A GPU's part of a frame is over in less time than a sleeping thread takes to wake.
    while (worker->job && clock_seconds() < MIN(end, start + SPIN_SECONDS)) {
    }
    struct timespec deadline = {.tv_sec = (time_t)end};
    deadline.tv_nsec = (long)((end - (double)deadline.tv_sec) * 1e9);
    pthread_mutex_lock(&worker->lock);
    while (worker->job && seconds > 0 &&
           pthread_cond_timedwait(&worker->changed, &worker->lock, &deadline) == 0) {
    }
    bool idle = !worker->job;
    pthread_mutex_unlock(&worker->lock);
    return idle;
}
