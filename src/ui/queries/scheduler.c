// A *query* asks for something that takes a while to find, such as a count. Its *kind* says how to
// find the answer, and its *key* says what it is about. The scheduler is a small cache with a
// worker attached. Each query that has been asked has an *entry*, which is stamped with the frame
// that last asked for it. An entry is *wanted* if the current frame has asked for it and it has no
// result yet.
//
// Nothing is ever queued or withdrawn. The worker simply takes the most urgent wanted entry, and is
// cancelled as soon as its entry is no longer wanted. So a user who presses keys quickly never
// waits for answers about launches that have left the screen.
//
// Only the running entry's answer and error, and the discarded entry, are touched by the worker.
// Everything else belongs to the asking thread, so there is no lock.
#include "ui/queries/scheduler.h"

#include "base/clock.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    const QueryKind *kind; // NULL if the entry is unused
    Query query;
    void *answer;
    Error error;
    bool is_done;        // the query has succeeded or failed; a cancelled one is not done
    bool is_found;       // it has succeeded
    uint64_t last_frame; // the frame that last asked for it
    uint64_t last_ask;   // the scheduler's `ask_count` at that time
} QueryEntry;

struct Scheduler {
    const Devices *devices;
    Worker *worker;
    QueryEntry *running;  // what the worker has, or NULL
    QueryEntry discarded; // an answer for the worker to release, since that can be slow
    uint64_t frame;       // the number of the current frame
    uint64_t ask_count;   // how many times any query has been asked
    uint64_t start_count; // how many times the worker has been started
    Error gpu_error;
    QueryEntry entries[MOST_ANSWERS];
};

Scheduler *scheduler_open(const Devices *devices, WorkerKind worker) {
    Scheduler *queries = memory_alloc(1, sizeof *queries);
    queries->devices = devices;
    queries->worker = worker_open(worker);
    return queries;
}

static void drop_answer(QueryEntry *entry) {
    if (entry->answer && entry->kind->release)
        entry->kind->release(entry->answer);
    free(entry->answer);
    entry->answer = NULL;
}

// Stops the work and drops every answer, so that what the keys point to can be freed.
void scheduler_forget(Scheduler *queries) {
    worker_cancel(queries->worker);
    const double seconds_at_a_time = 1;
    while (!worker_wait(queries->worker, seconds_at_a_time)) {
    }

    queries->running = NULL;
    queries->gpu_error = (Error){0};
    for (int i = 0; i < MOST_ANSWERS; i++) {
        drop_answer(&queries->entries[i]);
        queries->entries[i] = (QueryEntry){0};
    }
}

void scheduler_close(Scheduler *queries) {
    scheduler_forget(queries);
    worker_close(queries->worker);
    free(queries);
}

void scheduler_begin_frame(Scheduler *queries) {
    queries->frame++;
}

static bool keys_equal(const QueryKey *a, const QueryKey *b) {
    bool has_same_subject = settings_equal(&a->settings, &b->settings) &&
                            a->about.block == b->about.block && a->about.thread == b->about.thread;
    bool has_same_choices = a->warp_order == b->warp_order && a->profile == b->profile &&
                            a->workload == b->workload &&
                            a->tries_first_block == b->tries_first_block;
    bool has_same_extras =
        a->numbers[0] == b->numbers[0] && a->numbers[1] == b->numbers[1] && a->detail == b->detail;
    return has_same_subject && has_same_choices && has_same_extras &&
           element_ref_equal(&a->element, &b->element);
}

static bool is_for(const QueryEntry *entry, const QueryKind *kind, const QueryKey *key) {
    return entry->kind == kind && keys_equal(&entry->query.key, key);
}

// Chooses the entry that makes way for a new query: the least recently used one. If the kind has
// all the answers that it may keep, its own oldest goes instead, unless this frame or the last
// asked for that.
static QueryEntry *choose_evicted(Scheduler *queries, const QueryKind *kind) {
    QueryEntry *oldest = NULL;
    QueryEntry *oldest_of_kind = NULL;
    int count_of_kind = 0;
    for (int i = 0; i < MOST_ANSWERS; i++) {
        QueryEntry *entry = &queries->entries[i];
        if (entry == queries->running)
            continue;
        if (!oldest || entry->last_ask < oldest->last_ask)
            oldest = entry;
        if (entry->kind != kind)
            continue;
        count_of_kind++;
        if (!oldest_of_kind || entry->last_ask < oldest_of_kind->last_ask)
            oldest_of_kind = entry;
    }

    bool is_kind_full = oldest_of_kind && kind->most_kept && count_of_kind >= kind->most_kept;
    if (is_kind_full && oldest_of_kind->last_frame + 1 < queries->frame)
        return oldest_of_kind;
    return oldest;
}

// Finds a query's entry, or makes one in place of an old entry.
static QueryEntry *entry_for(Scheduler *queries, const QueryKind *kind, const QueryKey *key) {
    for (int i = 0; i < MOST_ANSWERS; i++)
        if (is_for(&queries->entries[i], kind, key))
            return &queries->entries[i];

    // A frame that evicted its own answers would never be finished.
    QueryEntry *entry = choose_evicted(queries, kind);
    assert(!entry->kind || entry->last_frame != queries->frame);
    drop_answer(entry);
    *entry = (QueryEntry){.kind = kind, .query = {.key = *key, .devices = queries->devices}};
    return entry;
}

// Asks for an answer, which stays valid until the next scheduler_work. Returns NULL if it is not
// known yet, or if the query failed. Only a failure sets `failure`, which may be NULL.
void *query_ask_key(Scheduler *queries, const QueryKind *kind, const QueryKey *key,
                    const Error **failure) {
    QueryEntry *entry = entry_for(queries, kind, key);
    entry->last_frame = queries->frame;
    entry->last_ask = ++queries->ask_count;

    if (!entry->is_done)
        return NULL;
    if (entry->is_found)
        return entry->answer;
    if (failure)
        *failure = &entry->error;
    return NULL;
}

// Returns the unfinished answer if the worker is running that query now, and otherwise NULL.
const void *query_peek(const Scheduler *queries, const QueryKind *kind, const QueryKey *key) {
    const QueryEntry *running = queries->running;
    return running && is_for(running, kind, key) ? running->answer : NULL;
}

static bool is_wanted(const Scheduler *queries, const QueryEntry *entry) {
    return entry->kind && !entry->is_done && entry->last_frame == queries->frame;
}

static bool is_more_urgent(const QueryEntry *a, const QueryEntry *b) {
    return a->kind->pace < b->kind->pace;
}

// The more urgent query goes first, and of two equally urgent ones the first that was asked.
static bool goes_before(const QueryEntry *a, const QueryEntry *b) {
    if (a->kind->pace == b->kind->pace)
        return a->last_ask < b->last_ask;
    return is_more_urgent(a, b);
}

// Returns the wanted entry that should run first, which may be the running one, or NULL.
static QueryEntry *first_wanted(Scheduler *queries) {
    QueryEntry *first = NULL;
    for (int i = 0; i < MOST_ANSWERS; i++) {
        QueryEntry *entry = &queries->entries[i];
        if (is_wanted(queries, entry) && (!first || goes_before(entry, first)))
            first = entry;
    }
    return first;
}

// This is what the worker runs.
static void answer_running_query(void *data, Cancel *cancel) {
    Scheduler *queries = data;
    drop_answer(&queries->discarded);

    QueryEntry *entry = queries->running;
    entry->query.cancel = cancel;
    entry->is_found = entry->kind->find(&entry->query, entry->answer, &entry->error);

    // A frame may be looking at an answer that was prepared, so that one has to stay.
    if (!entry->is_found && !entry->kind->prepare)
        drop_answer(entry);
}

// Looks for old answers of the entry's kind that this frame did not ask for. The entry reuses the
// first, and a second is handed to the worker to release.
static void recycle_answers(Scheduler *queries, QueryEntry *entry) {
    for (int i = 0; i < MOST_ANSWERS; i++) {
        QueryEntry *old = &queries->entries[i];
        if (old->kind != entry->kind || !old->answer || old->last_frame == queries->frame)
            continue;

        if (!entry->answer)
            entry->answer = old->answer;
        else if (!queries->discarded.answer)
            queries->discarded = *old;
        else
            return;
        *old = (QueryEntry){0};
    }
}

static void start_query(Scheduler *queries, QueryEntry *entry) {
    if (entry->kind->prepare)
        recycle_answers(queries, entry);
    if (!entry->answer)
        entry->answer = memory_alloc(1, entry->kind->size);

    entry->query.serial = ++queries->start_count;
    if (entry->kind->prepare)
        entry->kind->prepare(&entry->query, entry->answer);

    queries->running = entry;
    worker_start(queries->worker, answer_running_query, queries);
}

// Takes the running entry back from the worker, which has stopped. Returns false if the query was
// cancelled, in which case it starts afresh if it is ever wanted again.
static bool finish_query(Scheduler *queries) {
    QueryEntry *entry = queries->running;
    queries->running = NULL;
    entry->is_done = entry->is_found || entry->error.code != ERROR_CANCELLED;
    if (!entry->is_found && entry->error.code == ERROR_GPU)
        queries->gpu_error = entry->error;
    return entry->is_done;
}

// Runs the queries that this frame asked for, and cancels any other. It waits up to `seconds`, and
// returns true if there is a new answer.
bool scheduler_work(Scheduler *queries, double seconds, bool patient) {
    double deadline = clock_seconds() + seconds;
    bool has_news = false;
    bool has_started_one = false;
    for (;;) {
        QueryEntry *first = first_wanted(queries);
        if (!queries->running) {
            if (!first)
                return has_news;
            start_query(queries, first);
            has_started_one = true;
        }

        const QueryEntry *running = queries->running;
        bool is_in_the_way =
            !is_wanted(queries, running) || (first && is_more_urgent(first, running));
        if (is_in_the_way)
            worker_cancel(queries->worker);

        // Unless the caller is patient, only the frame that starts a query waits for it.
        bool may_end_soon = first && first->kind->pace != QUERY_SLOW;
        bool waits = patient || (may_end_soon && (has_started_one || is_in_the_way));
        if (!worker_wait(queries->worker, waits ? deadline - clock_seconds() : 0))
            return has_news;
        if (finish_query(queries))
            has_news = true;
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

const Devices *scheduler_devices(const Scheduler *queries) {
    return queries->devices;
}

// Gives the query's launch memory of its own in the simulator, for a run of only a few blocks. The
// caller closes the result, which is NULL after a failure.
SimInstance *query_open_instance(const Query *query, KernelForm form, Error *error) {
    InstanceJob job = {
        .simulator = query->devices->simulator,
        .form = form,
        .is_partial = true,
        .cancel = query->cancel,
    };
    return settings_open_instance(&query->key.settings, job, error);
}
