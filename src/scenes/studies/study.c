#include "scenes/studies/study.h"

#include "base/clock.h"
#include "base/worker.h"

#include <stdlib.h>

enum { MOST_ANSWERS = 96 };

typedef struct {
    const StudyKind *kind; // NULL in an empty place
    Question question;
    void *answer;
    Error error;
    bool is_done;
    uint64_t frame, turn; // when it was last asked for
} Entry;

struct Study {
    const Devices *devices;
    Worker *worker;
    Entry *running;
    uint64_t frame, turn;
    Error gpu_error;
    Entry entries[MOST_ANSWERS];
};

Study *study_open(const Devices *devices) {
    Study *study = memory_alloc(1, sizeof *study);
    study->devices = devices;
    study->worker = worker_open();
    return study;
}

static void drop_answer(Entry *entry) {
    if (entry->answer && entry->kind->release)
        entry->kind->release(entry->answer);
    free(entry->answer);
    entry->answer = NULL;
}

void study_close(Study *study) {
    worker_close(study->worker);
    for (int i = 0; i < MOST_ANSWERS; i++)
        drop_answer(&study->entries[i]);
    free(study);
}

void study_begin_frame(Study *study) {
    study->frame++;
}

static Entry *entry_for(Study *study, const StudyKind *kind, const Settings *settings,
                        LaunchThread about) {
    Entry *oldest = NULL, *oldest_alike = NULL;
    int alike = 0;
    for (int i = 0; i < MOST_ANSWERS; i++) {
        Entry *entry = &study->entries[i];
        const Question *question = &entry->question;
        if (entry->kind == kind && settings_equal(&question->settings, settings) &&
            question->about.block == about.block && question->about.thread == about.thread)
            return entry;
        if (entry == study->running)
            continue;
        if (!oldest || entry->turn < oldest->turn)
            oldest = entry;
        alike += entry->kind == kind;
        if (entry->kind == kind && (!oldest_alike || entry->turn < oldest_alike->turn))
            oldest_alike = entry;
    }
    Entry *entry =
        kind->most_kept && alike >= kind->most_kept && oldest_alike->frame + 1 < study->frame
            ? oldest_alike
            : oldest;
    drop_answer(entry);
    *entry = (Entry){kind, {study->devices, *settings, .about = about}};
    return entry;
}

void *study_ask_about(Study *study, const StudyKind *kind, const Settings *settings,
                      LaunchThread about, const Error **failure) {
    Entry *entry = entry_for(study, kind, settings, about);
    entry->frame = study->frame;
    entry->turn = ++study->turn;
    if (entry->is_done && !entry->answer && failure)
        *failure = &entry->error;
    return entry->is_done ? entry->answer : NULL;
}

static bool is_wanted(const Study *study, const Entry *entry) {
    return entry->kind && !entry->is_done && entry->frame == study->frame;
}

// By pace, and then in the order asked.
static Entry *next_wanted(Study *study) {
    Entry *next = NULL;
    for (int i = 0; i < MOST_ANSWERS; i++) {
        Entry *entry = &study->entries[i];
        if (is_wanted(study, entry) &&
            (!next || (entry->kind->pace != next->kind->pace ? entry->kind->pace < next->kind->pace
                                                             : entry->turn < next->turn)))
            next = entry;
    }
    return next;
}

static void find(void *data, const atomic_bool *cancel) {
    Entry *entry = data;
    entry->question.cancel = cancel;
    entry->answer = memory_alloc(1, entry->kind->size);
    if (!entry->kind->find(&entry->question, entry->answer, &entry->error))
        drop_answer(entry);
}

bool study_work(Study *study, double seconds, bool patient) {
    double deadline = clock_seconds() + seconds;
    bool has_news = false, just_started = false;
    for (;;) {
        Entry *running = study->running, *next = next_wanted(study);
        if (!running && !next)
            return has_news;
        if (!running) {
            study->running = next;
            worker_start(study->worker, find, next);
            just_started = true;
            continue;
        }
        bool is_in_the_way =
            !is_wanted(study, running) || (next && next->kind->pace < running->kind->pace);
        if (is_in_the_way)
            worker_cancel(study->worker);
        // Each answer holds up one frame at most.
        bool waits =
            patient || (next && next->kind->pace != STUDY_SLOW && (just_started || is_in_the_way));
        if (!worker_wait(study->worker, waits ? deadline - clock_seconds() : 0))
            return has_news;
        study->running = NULL;
        running->is_done = running->answer || running->error.code != ERROR_CANCELLED;
        has_news |= running->is_done;
        if (!running->answer && running->error.code == ERROR_GPU)
            study->gpu_error = running->error;
    }
}

bool study_is_busy(const Study *study) {
    for (int i = 0; i < MOST_ANSWERS; i++)
        if (is_wanted(study, &study->entries[i]))
            return true;
    return study->running != NULL;
}

const Error *study_gpu_error(const Study *study) {
    return study->gpu_error.code ? &study->gpu_error : NULL;
}
