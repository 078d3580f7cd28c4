#include "scenes/studies/scheduler.h"

#include "base/clock.h"
#include "base/worker.h"

#include <stdlib.h>

enum { MOST_ANSWERS = 96 };

typedef struct {
    const QueryKind *kind; // NULL in an empty place
    Query query;
    void *answer;
    Error error;
    bool is_done;
    uint64_t frame, turn; // when it was last asked for
} Entry;

struct Scheduler {
    const Devices *devices;
    Worker *worker;
    Entry *running;
    uint64_t frame, turn;
    Error gpu_error;
    Entry entries[MOST_ANSWERS];
};

Scheduler *scheduler_open(const Devices *devices) {
    Scheduler *queries = memory_alloc(1, sizeof *queries);
    queries->devices = devices;
    queries->worker = worker_open(WORKER_THREAD);
    return queries;
}

static void drop_answer(Entry *entry) {
    if (entry->answer && entry->kind->release)
        entry->kind->release(entry->answer);
    free(entry->answer);
    entry->answer = NULL;
}

void scheduler_close(Scheduler *queries) {
    worker_close(queries->worker);
    for (int i = 0; i < MOST_ANSWERS; i++)
        drop_answer(&queries->entries[i]);
    free(queries);
}

void scheduler_begin_frame(Scheduler *queries) {
    queries->frame++;
}

static Entry *entry_for(Scheduler *queries, const QueryKind *kind, const Settings *settings,
                        LaunchThread about) {
    Entry *oldest = NULL, *oldest_alike = NULL;
    int alike = 0;
    for (int i = 0; i < MOST_ANSWERS; i++) {
        Entry *entry = &queries->entries[i];
        const Query *query = &entry->query;
        if (entry->kind == kind && settings_equal(&query->settings, settings) &&
            query->about.block == about.block && query->about.thread == about.thread)
            return entry;
        if (entry == queries->running)
            continue;
        if (!oldest || entry->turn < oldest->turn)
            oldest = entry;
        alike += entry->kind == kind;
        if (entry->kind == kind && (!oldest_alike || entry->turn < oldest_alike->turn))
            oldest_alike = entry;
    }
    Entry *entry =
        kind->most_kept && alike >= kind->most_kept && oldest_alike->frame + 1 < queries->frame
            ? oldest_alike
            : oldest;
    drop_answer(entry);
    *entry = (Entry){kind, {queries->devices, *settings, .about = about}};
    return entry;
}

void *query_ask_about(Scheduler *queries, const QueryKind *kind, const Settings *settings,
                      LaunchThread about, const Error **failure) {
    Entry *entry = entry_for(queries, kind, settings, about);
    entry->frame = queries->frame;
    entry->turn = ++queries->turn;
    if (entry->is_done && !entry->answer && failure)
        *failure = &entry->error;
    return entry->is_done ? entry->answer : NULL;
}

static bool is_wanted(const Scheduler *queries, const Entry *entry) {
    return entry->kind && !entry->is_done && entry->frame == queries->frame;
}

// By pace, and then in the order asked.
static Entry *next_wanted(Scheduler *queries) {
    Entry *next = NULL;
    for (int i = 0; i < MOST_ANSWERS; i++) {
        Entry *entry = &queries->entries[i];
        if (is_wanted(queries, entry) &&
            (!next || (entry->kind->pace != next->kind->pace ? entry->kind->pace < next->kind->pace
                                                             : entry->turn < next->turn)))
            next = entry;
    }
    return next;
}

static void find(void *data, Cancel *cancel) {
    Entry *entry = data;
    entry->query.cancel = cancel;
    entry->answer = memory_alloc(1, entry->kind->size);
    if (!entry->kind->find(&entry->query, entry->answer, &entry->error))
        drop_answer(entry);
}

bool scheduler_work(Scheduler *queries, double seconds, bool patient) {
    double deadline = clock_seconds() + seconds;
    bool has_news = false, just_started = false;
    for (;;) {
        Entry *running = queries->running, *next = next_wanted(queries);
        if (!running && !next)
            return has_news;
        if (!running) {
            queries->running = next;
            worker_start(queries->worker, find, next);
            just_started = true;
            continue;
        }
        bool is_in_the_way =
            !is_wanted(queries, running) || (next && next->kind->pace < running->kind->pace);
        if (is_in_the_way)
            worker_cancel(queries->worker);
        // Each answer holds up one frame at most.
        bool waits =
            patient || (next && next->kind->pace != QUERY_SLOW && (just_started || is_in_the_way));
        if (!worker_wait(queries->worker, waits ? deadline - clock_seconds() : 0))
            return has_news;
        queries->running = NULL;
        running->is_done = running->answer || running->error.code != ERROR_CANCELLED;
        has_news |= running->is_done;
        if (!running->answer && running->error.code == ERROR_GPU)
            queries->gpu_error = running->error;
    }
}

bool scheduler_is_busy(const Scheduler *queries) {
    for (int i = 0; i < MOST_ANSWERS; i++)
        if (is_wanted(queries, &queries->entries[i]))
            return true;
    return queries->running != NULL;
}

const Error *scheduler_gpu_error(const Scheduler *queries) {
    return queries->gpu_error.code ? &queries->gpu_error : NULL;
}
