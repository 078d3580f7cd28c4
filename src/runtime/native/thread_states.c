// This library stands in front of pthread_create, through which std::thread and OpenMP go too, and
// in front of the C library's sleeps. Each thread keeps its state in a slot of one table. Whether
// it is blocked, on whatever it may be, is asked of the system.
#include "runtime/native/thread_states.h"

#include "base/text.h"
#include "runtime/native/interposing.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// Any further threads are not watched.
enum { MOST_THREADS = 256 };

// A slot has one of these, or else the system's number for its thread.
enum { FREE_SLOT = 0, NOT_YET_RUNNING = -1 };

typedef struct {
    atomic_int id;
    _Atomic(ThreadState) state;
    void *(*routine)(void *argument);
    void *argument;
} ThreadSlot;

// The C library's calls have no argument for these.
static ThreadSlot slots[MOST_THREADS];
static _Thread_local ThreadSlot *own_slot;
static _Thread_local bool has_slept;

static ThreadSlot *take_slot(void) {
    for (int i = 0; i < MOST_THREADS; i++)
        if (atomic_compare_exchange_strong(&slots[i].id, &(int){FREE_SLOT}, NOT_YET_RUNNING))
            return &slots[i];
    return NULL;
}

static void enter_slot(ThreadSlot *slot) {
    own_slot = slot;
    slot->state = THREAD_IN_PROGRAM;
    slot->id = gettid();
}

void thread_states_start(void) {
    ThreadSlot *slot = own_slot ? NULL : take_slot();
    if (slot)
        enter_slot(slot);
}

// ThreadSanitizer sets a new thread up only after run_thread has begun, and until then the code
// that it has instrumented crashes. So a runtime that is built with it watches no new threads.
#ifndef __SANITIZE_THREAD__

static void leave_slot(void *slot) {
    own_slot = NULL;
    ((ThreadSlot *)slot)->id = FREE_SLOT;
}

static void *run_thread(void *data) {
    ThreadSlot *slot = data;
    void *result;
    enter_slot(slot);
    pthread_cleanup_push(leave_slot, slot);
    result = slot->routine(slot->argument);
    pthread_cleanup_pop(true);
    return result;
}

IN_FRONT_OF(pthread_create);
int front_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                         void *(*routine)(void *argument), void *argument) {
    ThreadSlot *slot = interposing_is_own_code((uintptr_t)routine) ? NULL : take_slot();
    if (!slot)
        return ORIGINAL(pthread_create)(thread, attributes, routine, argument);

    slot->routine = routine;
    slot->argument = argument;
    int error = ORIGINAL(pthread_create)(thread, attributes, run_thread, slot);
    if (error)
        slot->id = FREE_SLOT;
    return error;
}

#endif

ThreadState thread_states_set(ThreadState state) {
    return own_slot ? atomic_exchange(&own_slot->state, state) : THREAD_IN_PROGRAM;
}

bool thread_states_take_sleep(void) {
    bool result = has_slept;
    has_slept = false;
    return result;
}

// Defines a function that sleeps as the C library's does, and says so meanwhile.
// NOLINTBEGIN(bugprone-macro-parentheses): the two lists have their own
#define WATCHED_SLEEP(Result, name, parameter_list, argument_list)                                 \
    IN_FRONT_OF(name);                                                                             \
    Result front_##name parameter_list {                                                           \
        ThreadState before = thread_states_set(THREAD_SLEEPING);                                   \
        Result result = ORIGINAL(name) argument_list;                                              \
        thread_states_set(before);                                                                 \
        has_slept = true;                                                                          \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
WATCHED_SLEEP(unsigned, sleep, (unsigned seconds), (seconds))
WATCHED_SLEEP(int, usleep, (useconds_t microseconds), (microseconds))
WATCHED_SLEEP(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left))
WATCHED_SLEEP(int, clock_nanosleep,
              (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
              (clock, flags, time, left))

static bool is_other(const ThreadSlot *slot) {
    return slot != own_slot && slot->id != FREE_SLOT;
}

bool thread_states_has_others(void) {
    for (int i = 0; i < MOST_THREADS; i++)
        if (is_other(&slots[i]))
            return true;
    return false;
}

// A thread's status reads like "41 (name) R ...", where R says that it runs or is ready to, and D
// that it waits for a disk.
static bool is_running(int id) {
    int program_errno = errno;
    char status[64] = {0};
    int file = open(text_format("/proc/self/task/%d/stat", id).s, O_RDONLY | O_CLOEXEC);
    bool is_read = file >= 0 && read(file, status, sizeof status - 1) > 0;
    if (file >= 0)
        close(file);
    errno = program_errno;

    const char *name_end = is_read ? strrchr(status, ')') : NULL;
    return name_end && (strncmp(name_end, ") R", 3) == 0 || strncmp(name_end, ") D", 3) == 0);
}

// The state is read last, since a thread sets it before it blocks.
static bool is_stuck(const ThreadSlot *slot, bool counts_sleep) {
    int id = slot->id;
    if (id == NOT_YET_RUNNING)
        return false;
    if (counts_sleep && slot->state == THREAD_SLEEPING)
        return true;
    return slot->state == THREAD_YIELDING || (!is_running(id) && slot->state == THREAD_IN_PROGRAM);
}

bool thread_states_are_others_stuck(bool counts_sleep) {
    for (int i = 0; i < MOST_THREADS; i++)
        if (is_other(&slots[i]) && !is_stuck(&slots[i], counts_sleep))
            return false;
    return true;
}
