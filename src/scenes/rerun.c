#include "scenes/rerun.h"

#include "scenes/program.h"

#include <stdio.h>

static bool goes_on(void *cancel, const char *doing, double done) {
    (void)doing, (void)done;
    return !cancel_poll(cancel);
}

static void print_note(void *self, const char *text) {
    (void)self;
    fputs(text, stderr);
}

static void work(void *data, Cancel *cancel) {
    Rerun *rerun = data;
    rerun->job.listener = (Listener){goes_on, print_note, (void *)cancel};
    rerun->made = capture_make(&rerun->job, &rerun->error);
}

static void take(SceneState *view, Lesson *lesson, const Capture *capture, bool is_compared) {
    const Capture *old = view->settings.capture;
    for (int i = 0;
         lesson && !is_compared && old->stamp != capture->stamp && i < lesson->pages.count; i++) {
        Page *page = &lesson->pages.items[i];
        if (old->record.number != capture->record.number)
            continue;
        if (page->slide.asked_of.capture == old)
            page->slide.asked_of.capture = capture;
        if (page->view.settings.capture == old)
            program_view_take(&page->view, capture, false);
    }
    program_view_take(view, capture, is_compared);
}

static RerunNews finish(Rerun *rerun, State *state, Lesson *lesson) {
    SceneState *view = &state->scenes[SCENE_PROGRAM];
    bool is_current =
        view->settings.capture == rerun->from && capture_stamp(rerun->from) == rerun->stamp;
    if (!is_current)
        worker_cancel(rerun->worker);
    if (!worker_wait(rerun->worker, 0))
        return RERUN_NO_NEWS;
    rerun->from = NULL;
    state->is_rerunning = false;
    if (!is_current) {
        capture_free(rerun->made);
        return RERUN_NEWS;
    }
    if (rerun->made) {
        *ARRAY_PUSH(&rerun->captures->list) = rerun->made;
        take(view, lesson, rerun->made, rerun->is_compared);
        state->run_error = (Text){0};
        return RERUN_NEW_CAPTURE;
    }
    if (rerun->job.sibling) {
        state->notice = text_format("No change: %s", rerun->error.message);
    } else {
        state->run_error = text_format("%s%s", rerun->error.code == ERROR_COMPILE ? "" : "Now ",
                                       rerun->error.message);
        rerun->failed_stamp = rerun->stamp;
    }
    // A launch that can't be shown is passed over.
    bool skips = rerun->job.sibling && !rerun->is_compared && rerun->error.code == ERROR_FAULT;
    view->wanted_launch =
        skips ? view->wanted_launch % view->settings.capture->launch_count + 1 : 0;
    view->view = view->view == VIEW_COMPARE && !view->settings.compared ? VIEW_RESULT : view->view;
    return RERUN_NEWS;
}

RerunNews rerun_poll(Rerun *rerun, State *state, Lesson *lesson) {
    SceneState *view = &state->scenes[SCENE_PROGRAM];
    const Capture *shown = view->settings.capture;
    if (rerun->from)
        return finish(rerun, state, lesson);
    if (!shown)
        return RERUN_NO_NEWS;
    uint64_t stamp = capture_stamp(shown);
    bool is_stale = stamp != shown->stamp;
    int launch = program_view_needs(view, &rerun->is_compared);
    if (is_stale ? stamp == rerun->failed_stamp && !launch : !launch)
        return RERUN_NO_NEWS;
    if (is_stale) {
        launch = view->wanted_launch ? view->wanted_launch : (int)shown->record.number;
        rerun->is_compared = false;
    }
    const Capture *known = capture_cache_find(rerun->captures, &shown->spec, launch);
    if (known) {
        take(view, lesson, known, rerun->is_compared);
        return RERUN_NEW_CAPTURE;
    }
    rerun->worker = rerun->worker ? rerun->worker : worker_open(WORKER_THREAD);
    rerun->from = shown;
    rerun->stamp = stamp;
    rerun->job =
        (CaptureJob){&shown->spec, launch, is_stale ? NULL : shown, !is_stale || lesson, is_stale};
    worker_start(rerun->worker, work, rerun);
    state->is_rerunning = true;
    return RERUN_NEWS;
}

static bool uses(const Settings *settings, const Capture *capture) {
    return settings->capture == capture || settings->compared == capture;
}

void rerun_sweep(Rerun *rerun, const State *state, const Lesson *lesson) {
    for (int i = rerun->captures->list.count - 1; i >= 0; i--) {
        const Capture *capture = rerun->captures->list.items[i];
        bool is_used = capture == rerun->from ||
                       uses(&state->scenes[SCENE_PROGRAM].settings, capture) ||
                       uses(&state->slide.asked_of, capture);
        for (int page = 0; lesson && page < lesson->pages.count; page++)
            is_used |= uses(&lesson->pages.items[page].view.settings, capture) ||
                       uses(&lesson->pages.items[page].slide.asked_of, capture);
        if (!is_used)
            capture_cache_drop(rerun->captures, i);
    }
}

void rerun_close(Rerun *rerun) {
    if (rerun->worker)
        worker_close(rerun->worker);
    if (rerun->from)
        capture_free(rerun->made);
}
