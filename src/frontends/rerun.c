#include "frontends/rerun.h"

#include "ui/scenes/program/program.h"
#include "ui/views/views.h"

#include <stdio.h>

// A query's key has the settings on show, these numbers, and as its detail the CaptureCache.
enum { KEY_LAUNCH, KEY_STAMP };

static bool goes_on(void *cancel, const char *doing, double done) {
    (void)doing, (void)done;
    return !cancel_poll(cancel);
}

static void print_note(void *self, const char *text) {
    (void)self;
    fputs(text, stderr);
}

// The answer is a pointer to a capture.
static bool find_capture(const Query *query, void *answer, Error *error) {
    const CaptureCache *captures = query->key.detail;
    const Capture *shown = program_capture_of(&query->key.settings);
    bool is_stale = query->key.numbers[KEY_STAMP] != shown->stamp;
    CaptureJob job = {
        .spec = &shown->spec,
        .launch = (int)query->key.numbers[KEY_LAUNCH],
        .sibling = is_stale ? NULL : shown,
        .is_quiet = !is_stale || captures->is_quiet,
        .takes_last = is_stale,
        .listener = {.tell = goes_on, .note = print_note, .self = query->cancel},
    };
    return (*(Capture **)answer = captures->make(&job, error));
}

static void release(void *answer) {
    capture_free(*(Capture **)answer);
}

static const QueryKind capture_query = {
    .size = sizeof(Capture *), .find = find_capture, .release = release, .pace = QUERY_SLOW};

static void follow_quotes(Slide *slide, CaptureCache *captures, const Capture *old,
                          const Capture *capture) {
    for (QuotedLaunch *it = slide->quoted; it < slide->quoted + slide->quoted_count; it++) {
        if (it->base != old)
            continue;
        const Capture *was = it->settings.capture;
        const Capture *now =
            capture_cache_get(captures, &was->spec, (int)was->record.number, &(Error){0});
        it->base = now ? capture : NULL;
        it->settings.capture = now;
    }
}

// When the program has changed, the lesson's pages that showed the same launch follow.
static void show(Rerun *rerun, State *state, Lesson *lesson, const Capture *capture,
                 bool is_compared) {
    SceneState *view = &state->scenes[state_program_index(state)];
    const Capture *old = program_capture_of(&view->settings);
    bool replaces = !is_compared && old->stamp != capture->stamp &&
                    old->record.number == capture->record.number;
    for (int i = 0; lesson && replaces && i < lesson->pages.count; i++) {
        LessonPage *page = &lesson->pages.items[i];
        if (page->slide.asked_of.capture == old)
            page->slide.asked_of.capture = capture;
        if (page->view.settings.capture == old)
            program_view_take(&page->view, capture, false);
        follow_quotes(&page->slide, rerun->captures, old, capture);
    }
    if (replaces && state->slide.asked_of.capture == old)
        state->slide.asked_of.capture = capture;
    if (replaces)
        follow_quotes(&state->slide, rerun->captures, old, capture);
    program_view_take(view, capture, is_compared);
    view->run_error = (Text){0};
}

// What the view is waiting for.
typedef struct {
    int launch; // 0 if it is nothing
    uint64_t stamp;
    bool is_compared, is_stale;
} Need;

static Need need_of(const Rerun *rerun, const SceneState *view) {
    const Capture *shown = program_capture_of(&view->settings);
    Need need = {.stamp = capture_stamp(shown)};
    need.launch = program_view_needs(view, &need.is_compared);
    need.is_stale = need.stamp != shown->stamp;
    if (need.is_stale && (need.stamp != rerun->failed_stamp || need.launch)) {
        int wanted = view->wanted_launch;
        need.launch = wanted ? wanted : (int)shown->record.number;
        need.is_compared = false;
    }
    return need;
}

static void tell_of_failure(Rerun *rerun, State *state, Need need, const Error *error) {
    SceneState *view = &state->scenes[state_program_index(state)];
    ProgramState *own = program_state(view);
    if (need.is_stale) {
        view->run_error =
            text_format("%s%s", error->code == ERROR_COMPILE ? "" : "Now ", error->message);
        state->notice = (Text){0}; // which would be shown in its place
        rerun->failed_stamp = need.stamp;
    } else {
        state->notice = text_format("No change: %s", error->message);
    }
    // A launch that cannot be shown is passed over.
    bool skips = !need.is_stale && !need.is_compared && error->code == ERROR_FAULT;
    view->wanted_launch =
        skips ? view->wanted_launch % program_capture_of(&view->settings)->launch_count + 1 : 0;
    if (view->view == &compare_view && !own->compared)
        view->view = &result_view;
}

static RerunNews ask(Rerun *rerun, State *state, Lesson *lesson, Need need) {
    SceneState *view = &state->scenes[state_program_index(state)];
    const Capture *capture = capture_cache_find(
        rerun->captures, &program_capture_of(&view->settings)->spec, need.launch);
    const Error *failure = NULL;
    QueryKey key = {.settings = view->settings,
                    .numbers = {(uint64_t)need.launch, need.stamp},
                    .detail = rerun->captures};
    Capture **made =
        capture ? NULL : query_ask_key(rerun->scheduler, &capture_query, &key, &failure);
    if (made) {
        capture = *ARRAY_PUSH(&rerun->captures->list) = *made;
        *made = NULL;
    }
    if (capture)
        show(rerun, state, lesson, capture, need.is_compared);
    else if (failure)
        tell_of_failure(rerun, state, need, failure);
    else
        return RERUN_NO_NEWS;
    scheduler_forget(rerun->scheduler); // its keys point to captures that may now be swept
    return capture ? RERUN_NEW_CAPTURE : RERUN_NEWS;
}

RerunNews rerun_poll(Rerun *rerun, State *state, Lesson *lesson) {
    const SceneState *view = &state->scenes[state_program_index(state)];
    if (!view->settings.capture)
        return RERUN_NO_NEWS;
    if (!rerun->scheduler)
        rerun->scheduler = scheduler_open(NULL, WORKER_THREAD);
    Need need = need_of(rerun, view);
    RerunNews news;
    do {
        scheduler_begin_frame(rerun->scheduler);
        news = need.launch ? ask(rerun, state, lesson, need) : RERUN_NO_NEWS;
    } while (!news && scheduler_work(rerun->scheduler, 0, false));
    const char *before = state->activity;
    state->activity = scheduler_is_busy(rerun->scheduler) ? "running the program…" : NULL;
    return news || !before == !state->activity ? news : RERUN_NEWS;
}

static bool uses(const SceneState *view, const Slide *slide, const Capture *capture) {
    for (int i = 0; i < slide->quoted_count; i++)
        if (slide->quoted[i].settings.capture == capture)
            return true;
    return slide->asked_of.capture == capture ||
           (view->settings.capture &&
            (view->settings.capture == capture || program_shown(view)->compared == capture));
}

void rerun_sweep(Rerun *rerun, const State *state, const Lesson *lesson) {
    for (int i = rerun->captures->list.count - 1; i >= 0; i--) {
        const Capture *capture = rerun->captures->list.items[i];
        bool is_used = uses(&state->scenes[state_program_index(state)], &state->slide, capture);
        for (int page = 0; lesson && page < lesson->pages.count; page++)
            is_used |=
                uses(&lesson->pages.items[page].view, &lesson->pages.items[page].slide, capture);
        if (!is_used)
            capture_cache_drop(rerun->captures, i);
    }
}

void rerun_close(Rerun *rerun) {
    if (rerun->scheduler)
        scheduler_close(rerun->scheduler);
}
