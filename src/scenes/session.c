#include "scenes/session.h"

#include "base/clock.h"
#include "base/worker.h"
#include "scenes/program.h"

#include <stdlib.h>

struct Session {
    Device *device;
    Worker *worker;
    // While playing, one is on show and the other is being computed.
    Picture pictures[2], *finished, *running;
    Picture empty;    // shown while cancelled work winds down
    Picture *to_free; // for the worker, since freeing can be slow
    uint64_t version;
};

Session *session_open(Device *device) {
    Session *session = memory_alloc(1, sizeof *session);
    session->device = device;
    session->worker = worker_open(WORKER_THREAD);
    return session;
}

void session_close(Session *session) {
    worker_close(session->worker);
    run_free(&session->pictures[0].run);
    run_free(&session->pictures[1].run);
    free(session);
}

static void compute(void *data, Cancel *cancel) {
    Session *session = data;
    Picture *picture = session->running;
    if (session->to_free)
        run_free(&session->to_free->run);
    if (picture->settings.capture)
        program_scene_upload(&picture->run, &picture->settings, &picture->error);
    else if (run_inputs(&picture->run, cancel, &picture->error) && !picture->settings.inputs_only)
        run_main_launch(&picture->run, cancel, &picture->error);
}

static bool differs_only_in_time(const Picture *picture, const Settings *settings) {
    if (!picture)
        return false;
    Settings a = settings_at_time_zero(&picture->settings), b = settings_at_time_zero(settings);
    return settings_equal(&a, &b);
}

static void prepare(Session *session, Picture *picture, const Settings *settings) {
    Plan plan = settings_plan(settings);
    run_reset(&picture->run, session->device, &plan);
    picture->settings = *settings;
    picture->version = ++session->version;
    picture->error.code = ERROR_NONE;
    picture->is_finished = false;
}

static void start(Session *session, const Settings *settings) {
    Picture *last = session->finished ? session->finished : &session->pictures[0];
    Picture *other = &session->pictures[last == &session->pictures[0]];
    bool keeps_last = differs_only_in_time(session->finished, settings);
    session->running = keeps_last ? other : last;
    session->finished = keeps_last ? last : NULL;
    prepare(session, session->running, settings);
    bool is_resized = plan_bytes(&other->run.plan) != plan_bytes(&session->running->run.plan);
    session->to_free = !keeps_last && is_resized ? other : NULL;
    worker_start(session->worker, compute, session);
}

const Picture *session_picture(Session *session, const Settings *settings, double seconds) {
    double deadline = clock_seconds() + seconds;
    for (bool just_started = false;;) {
        Picture *running = session->running;
        if (running) {
            bool is_stale = !differs_only_in_time(running, settings);
            if (is_stale)
                worker_cancel(session->worker);
            // Long work holds up one frame; the frames after it show how far it has come.
            if (!worker_wait(session->worker,
                             just_started || is_stale ? deadline - clock_seconds() : 0))
                break;
            running->is_finished = true;
            session->running = NULL;
            if (running->error.code != ERROR_CANCELLED)
                session->finished = running;
        }
        if (session->finished && settings_equal(&session->finished->settings, settings))
            break;
        start(session, settings);
        just_started = true;
    }
    if (differs_only_in_time(session->finished, settings))
        return session->finished;
    if (differs_only_in_time(session->running, settings))
        return session->running;
    prepare(session, &session->empty, settings);
    return &session->empty;
}

void session_wait(Session *session, double seconds) {
    worker_wait(session->worker, seconds);
}

bool session_is_busy(const Session *session) {
    return session->running != NULL;
}
