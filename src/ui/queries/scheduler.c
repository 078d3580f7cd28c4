#include "ui/queries/scheduler.h"

#include "base/clock.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    const QueryKind *kind; // NULL if the entry is unused
    Query query;
    void *answer;
    Error error;
    bool is_done, is_found;
    uint64_t frame, turn; // when it was last asked for
} Entry;

struct Scheduler {
    const Devices *devices;
    Worker *worker;
    Entry *running;
    Entry discarded; // an answer for the worker to release, since that can be slow
    uint64_t frame, turn, serial;
    Error gpu_error;
    Entry entries[MOST_ANSWERS];
};

Scheduler *scheduler_open(const Devices *devices, WorkerKind worker) {
    Scheduler *queries = memory_alloc(1, sizeof *queries);
    queries->devices = devices;
    queries->worker = worker_open(worker);
    return queries;
}

static void drop_answer(Entry *entry) {
    if (entry->answer && entry->kind->release)
        entry->kind->release(entry->answer);
    free(entry->answer);
    entry->answer = NULL;
}

void scheduler_forget(Scheduler *queries) {
    worker_cancel(queries->worker);
    while (!worker_wait(queries->worker, 1)) {
    }
    queries->running = NULL;
    queries->gpu_error = (Error){0};
    for (Entry *entry = queries->entries; entry < queries->entries + MOST_ANSWERS; entry++) {
        drop_answer(entry);
        *entry = (Entry){0};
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

static bool is_for(const Entry *entry, const QueryKind *kind, const QueryKey *key) {
    const QueryKey *own = &entry->query.key;
    return entry->kind == kind && settings_equal(&own->settings, &key->settings) &&
           own->about.block == key->about.block && own->about.thread == key->about.thread &&
           own->numbers[0] == key->numbers[0] && own->numbers[1] == key->numbers[1] &&
           own->detail == key->detail && element_ref_equal(&own->element, &key->element);
}

// Finds a query's entry, or makes one by evicting the least recently used entry.
static Entry *entry_for(Scheduler *queries, const QueryKind *kind, const QueryKey *key) {
    Entry *oldest = NULL;
    Entry *oldest_alike = NULL;
    int alike = 0;
    for (int i = 0; i < MOST_ANSWERS; i++) {
        Entry *entry = &queries->entries[i];
        if (is_for(entry, kind, key))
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
    assert(!entry->kind || entry->frame != queries->frame); // or the frame would never be finished
    drop_answer(entry);
    *entry = (Entry){.kind = kind, .query = {.key = *key, .devices = queries->devices}};
    return entry;
}

const void *query_peek(const Scheduler *queries, const QueryKind *kind, const QueryKey *key) {
    return queries->running && is_for(queries->running, kind, key) ? queries->running->answer
                                                                   : NULL;
}

void *query_ask_key(Scheduler *queries, const QueryKind *kind, const QueryKey *key,
                    const Error **failure) {
    Entry *entry = entry_for(queries, kind, key);
    entry->frame = queries->frame;
    entry->turn = ++queries->turn;
    if (entry->is_done && !entry->is_found && failure)
        *failure = &entry->error;
    return entry->is_done && entry->is_found ? entry->answer : NULL;
}

static bool is_wanted(const Scheduler *queries, const Entry *entry) {
    return entry->kind && !entry->is_done && entry->frame == queries->frame;
}

// The most urgent query goes first, and of equally urgent ones the first that was asked.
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
    Scheduler *queries = data;
    Entry *entry = queries->running;
    drop_answer(&queries->discarded);
    entry->query.cancel = cancel;
    entry->is_found = entry->kind->find(&entry->query, entry->answer, &entry->error);
    if (!entry->is_found && !entry->kind->prepare)
        drop_answer(entry);
}

// Looks for old answers of the entry's kind that this frame did not ask for. The entry reuses the
// first, and a second is handed to the worker to release.
static void recycle(Scheduler *queries, Entry *entry) {
    for (Entry *old = queries->entries; old < queries->entries + MOST_ANSWERS; old++) {
        if (old->kind != entry->kind || !old->answer || old->frame == queries->frame)
            continue;
        if (!entry->answer)
            entry->answer = old->answer;
        else if (!queries->discarded.answer)
            queries->discarded = *old;
        else
            return;
        *old = (Entry){0};
    }
}

static void start(Scheduler *queries, Entry *entry) {
    if (entry->kind->prepare)
        recycle(queries, entry);
    if (!entry->answer)
        entry->answer = memory_alloc(1, entry->kind->size);
    entry->query.serial = ++queries->serial;
    if (entry->kind->prepare)
        entry->kind->prepare(&entry->query, entry->answer);
    queries->running = entry;
    worker_start(queries->worker, find, queries);
}

bool scheduler_work(Scheduler *queries, double seconds, bool patient) {
    double deadline = clock_seconds() + seconds;
    bool has_news = false, just_started = false;
    for (;;) {
        Entry *running = queries->running;
        Entry *next = next_wanted(queries);
        if (!running && !next)
            return has_news;
        if (!running) {
            start(queries, next);
            just_started = true;
            continue;
        }
        bool is_in_the_way =
            !is_wanted(queries, running) || (next && next->kind->pace < running->kind->pace);
        if (is_in_the_way)
            worker_cancel(queries->worker);
        // Unless the caller is patient, only the frame that starts a query waits for it.
        bool waits =
            patient || (next && next->kind->pace != QUERY_SLOW && (just_started || is_in_the_way));
        if (!worker_wait(queries->worker, waits ? deadline - clock_seconds() : 0))
            return has_news;
        queries->running = NULL;
        running->is_done = running->is_found || running->error.code != ERROR_CANCELLED;
        has_news |= running->is_done;
        if (!running->is_found && running->error.code == ERROR_GPU)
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

const Devices *scheduler_devices(const Scheduler *queries) {
    return queries->devices;
}

SimInstance *query_open_instance(const Query *query, KernelForm form, Error *error) {
    InstanceJob job = {
        .simulator = query->devices->simulator,
        .form = form,
        .is_partial = true,
        .cancel = query->cancel,
    };
    return settings_open_instance(&query->key.settings, job, error);
}
