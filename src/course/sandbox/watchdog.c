// The watchdog is a thread in a *trial*, the process that compiles and runs one submission. It is
// armed with new limits for each *stage*, such as the build or one case's run, and then looks at
// the trial's processes many times a second. Marks must not depend on how busy the machine is, so
// it does not charge the time on the clock. Between two looks it charges the time that the
// processes spent on CPUs, or the time that passed if all of them were asleep.
#include "course/sandbox/watchdog.h"

#include "base/clock.h"
#include "base/memory.h"
#include "course/sandbox/usage.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    NANOSECONDS_BETWEEN_LOOKS = 20000000,
    NICENESS = 10, // of all but the watchdog, so that a busy submission cannot starve it
    MOST_PROCESSES = 64,
    MOST_REAPING_ROUNDS = 10000,
    NANOSECONDS_BETWEEN_ROUNDS = 1000000,
    // A submission may start this many threads. The simulator gets some for each core on top.
    MOST_OWN_THREADS = 256,
    THREADS_PER_CORE = 2,
};

// If two looks are further apart than this, the rest of the pause is the machine's doing.
#define LONGEST_PAUSE_SECONDS 0.1
// The trial is abandoned if a stage is still not over this long after its processes were killed.
#define GRACE_SECONDS 60.0
// Once a trial has this part of its share of memory, Linux drops its code from memory and reads it
// again over and over, which is charged as the trial's time.
#define CRAMPED_PART 0.85

struct Watchdog {
    pthread_mutex_t lock; // guards all that follows
    bool is_armed;
    Allowance allowance;
    double spent;      // the seconds that have been charged in this stage
    double last_look;  // by clock_seconds
    long last_ticks;   // the processes' time on CPUs at the last look
    bool was_cramped;  // the processes have come near to the trial's share of memory
    Text broken_limit; // empty until one is broken
    double broken_at;  // by clock_seconds
};

static void charge_time(Watchdog *watchdog, const TrialUsage *usage, double now) {
    long new_ticks = usage->ticks - watchdog->last_ticks;
    if (new_ticks > 0)
        watchdog->spent += (double)new_ticks / (double)sysconf(_SC_CLK_TCK);
    else if (!usage->is_running)
        watchdog->spent += MIN(now - watchdog->last_look, LONGEST_PAUSE_SECONDS);

    watchdog->last_ticks = usage->ticks;
    watchdog->last_look = now;
}

// Returns the bytes in use on the file system of a folder, which may be NULL.
static uint64_t bytes_in_folder(const char *folder) {
    struct statvfs disk;
    if (!folder || statvfs(folder, &disk) != 0)
        return 0;
    return (disk.f_blocks - disk.f_bfree) * disk.f_frsize;
}

static bool has_printed_too_much(int output) {
    struct stat about;
    return output && fstat(output, &about) == 0 && about.st_size > MOST_PRINTED_BYTES;
}

// Describes the first limit that is broken. The text is empty if all are kept.
static Text find_broken_limit(const Watchdog *watchdog, const TrialUsage *usage) {
    const Allowance *allowance = &watchdog->allowance;
    long most_threads = MOST_OWN_THREADS + THREADS_PER_CORE * sysconf(_SC_NPROCESSORS_ONLN);

    if (has_printed_too_much(allowance->output))
        return text_format("printed over %s", text_bytes(MOST_PRINTED_BYTES).s);
    if (usage->processes > MOST_PROCESSES || usage->threads > most_threads)
        return text_format("started too many processes or threads");
    if (usage->bytes + bytes_in_folder(allowance->folder) > allowance->bytes)
        return text_format("used over %s of memory", text_bytes(allowance->bytes).s);
    if (watchdog->spent > allowance->seconds)
        return text_format("took over %s s", text_value(allowance->seconds).s);
    return (Text){0};
}

// Ends the trial's process at once, which elsewhere only `main` may do. The main thread is stuck,
// perhaps on a pipe that the submission named as a source, so it will never return to `main`. The
// grader sees a process that died of a signal, and reports the submission as not graded.
static _Noreturn void abandon_trial(void) {
    abort();
}

// Takes one look at the trial's processes, and kills them if they have broken a limit. The caller
// holds the lock.
static void look(Watchdog *watchdog) {
    if (!*watchdog->broken_limit.s) {
        TrialUsage usage = usage_measure(MOST_PROCESSES);
        double now = clock_seconds();
        charge_time(watchdog, &usage, now);
        if ((double)usage.bytes > CRAMPED_PART * (double)watchdog->allowance.share)
            watchdog->was_cramped = true;

        watchdog->broken_limit = find_broken_limit(watchdog, &usage);
        if (!*watchdog->broken_limit.s)
            return;
        watchdog->broken_at = now;
    }

    // Each later look kills again, since a process may have forked meanwhile.
    usage_kill_others();
    if (clock_seconds() > watchdog->broken_at + GRACE_SECONDS)
        abandon_trial();
}

static _Noreturn void *keep_watch(void *self) {
    Watchdog *watchdog = self;
    while (true) {
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_BETWEEN_LOOKS}, NULL);
        pthread_mutex_lock(&watchdog->lock);
        if (watchdog->is_armed)
            look(watchdog);
        pthread_mutex_unlock(&watchdog->lock);
    }
}

Watchdog *watchdog_open(Error *error) {
    Watchdog *watchdog = memory_alloc(1, sizeof *watchdog);
    pthread_mutex_init(&watchdog->lock, NULL);

    pthread_t thread;
    int cause = pthread_create(&thread, NULL, keep_watch, watchdog);
    if (cause != 0) {
        free(watchdog);
        error_set(error, ERROR_UNSUPPORTED, "cannot start a thread: %s", strerror(cause));
        return NULL;
    }
    pthread_detach(thread);

    // On Linux this applies to the calling thread alone, so the watchdog keeps its priority. A
    // failure is ignored, and the `!` keeps gcc from warning of the unused result.
    (void)!nice(NICENESS);
    return watchdog;
}

void watchdog_arm(Watchdog *watchdog, Allowance allowance) {
    pthread_mutex_lock(&watchdog->lock);
    watchdog->is_armed = true;
    watchdog->allowance = allowance;
    watchdog->spent = 0;
    watchdog->was_cramped = false;
    watchdog->last_look = clock_seconds();
    watchdog->last_ticks = usage_measure(MOST_PROCESSES).ticks;
    watchdog->broken_limit = (Text){0};
    pthread_mutex_unlock(&watchdog->lock);
}

// Kills all the trial's other processes, and collects them. Every orphan becomes our child, so none
// is left once we have no child. One that nothing kept from leaving the session is given up on.
static void end_other_processes(void) {
    for (int round = 0; round < MOST_REAPING_ROUNDS; round++) {
        usage_kill_others();
        pid_t reaped = waitpid(-1, NULL, WNOHANG);
        while (reaped > 0)
            reaped = waitpid(-1, NULL, WNOHANG);
        if (reaped < 0)
            return;
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_BETWEEN_ROUNDS}, NULL);
    }
}

// Ends a stage, and kills all that it left running. Returns the limit that it broke, or empty text.
Text watchdog_disarm(Watchdog *watchdog, Error *fault) {
    pthread_mutex_lock(&watchdog->lock);
    look(watchdog); // a limit may have been broken since the thread last looked
    end_other_processes();

    watchdog->is_armed = false;
    Text broken_limit = watchdog->broken_limit;
    if (watchdog->was_cramped && watchdog->spent > watchdog->allowance.seconds)
        error_set(fault, ERROR_NO_MEMORY, "it %s while memory was short", broken_limit.s);
    pthread_mutex_unlock(&watchdog->lock);
    return broken_limit;
}
