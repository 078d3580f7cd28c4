#include "course/grading/watchdog.h"

#include "base/clock.h"
#include "base/memory.h"

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS_BETWEEN_LOOKS = 20000000, NICENESS = 10, MOST_OWN_THREADS = 256 };
// A longer pause between two looks is the machine's.
#define LONGEST_PAUSE 0.1
// The trial gives up if it is still not over this long after its processes were killed.
#define GRACE_SECONDS 60.0

// The fields of /proc/PID/stat that are used, by their numbers in proc(5).
enum { STAT_PARENT = 4, STAT_SESSION = 6, STAT_FIRST_TIME = 14, STAT_LAST_TIME = 17 };
enum { STAT_THREADS = 20, STAT_PAGES = 24 };

typedef struct {
    bool is_running;
    long fields[STAT_PAGES + 1];
} Status;

typedef struct {
    long processes, threads, ticks;
    uint64_t bytes;
    bool is_running;
} Usage;

struct Watchdog {
    pthread_mutex_t lock;
    bool is_armed;
    Allowance allowance;
    double spent, last_look, killed_at;
    long ticks;
    Text passed;
};

static bool read_status(const char *path, Status *status) {
    char line[1024];
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(line, 1, sizeof line - 1, file) : 0;
    if (file)
        fclose(file);
    line[size] = '\0';
    char *at = strrchr(line, ')'); // a process chooses the name before this
    if (!at || strlen(at) < strlen(") R"))
        return false;
    status->is_running = at[2] == 'R' || at[2] == 'D';
    at += strlen(") R");
    for (int field = STAT_PARENT; field < COUNT_OF(status->fields); field++)
        status->fields[field] = strtol(at, &at, 10);
    return true;
}

static bool has_running_thread(long process) {
    DIR *all = opendir(text_format("/proc/%ld/task", process).s);
    bool is_running = false;
    Status status;
    for (const struct dirent *entry; all && !is_running && (entry = readdir(all));)
        is_running =
            *entry->d_name != '.' && strtol(entry->d_name, NULL, 10) != gettid() &&
            read_status(text_format("/proc/%ld/task/%s/stat", process, entry->d_name).s, &status) &&
            status.is_running;
    if (all)
        closedir(all);
    return is_running;
}

// Adds up the trial's processes, with our own. With `kills` it also kills the others.
static Usage look(bool kills) {
    Usage usage = {0};
    if (kills && getpid() == 1) // this reaches the whole sandbox at once, however fast it forks
        kill(-1, SIGKILL);
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        long process = strtol(entry->d_name, NULL, 10);
        Status status;
        if (process <= 0 || !read_status(text_format("/proc/%ld/stat", process).s, &status) ||
            (getpid() != 1 && status.fields[STAT_SESSION] != getpid()))
            continue;
        if (kills && process != getpid())
            kill((pid_t)process, SIGKILL);
        usage.processes++;
        usage.threads += status.fields[STAT_THREADS];
        usage.bytes += (uint64_t)status.fields[STAT_PAGES] * (uint64_t)sysconf(_SC_PAGESIZE);
        for (int field = STAT_FIRST_TIME; field <= STAT_LAST_TIME; field++)
            usage.ticks += status.fields[field];
        usage.is_running = usage.is_running || has_running_thread(process);
        if (!kills && usage.processes > MOST_PROCESSES)
            break;
    }
    if (all)
        closedir(all);
    return usage;
}

static Text limit_passed(const Watchdog *watchdog, Usage usage) {
    const Allowance *allowance = &watchdog->allowance;
    struct stat output = {0};
    struct statvfs folder;
    long most_threads = MOST_OWN_THREADS + 2 * sysconf(_SC_NPROCESSORS_ONLN);
    if (allowance->folder && statvfs(allowance->folder, &folder) == 0)
        usage.bytes += (folder.f_blocks - folder.f_bfree) * folder.f_frsize;
    if (allowance->output && fstat(allowance->output, &output) == 0 &&
        output.st_size > MOST_PRINTED_BYTES)
        return text_format("printed over %s", text_bytes(MOST_PRINTED_BYTES).s);
    if (usage.processes > MOST_PROCESSES || usage.threads > most_threads)
        return text_format("started too many processes or threads");
    if (usage.bytes > allowance->bytes)
        return text_format("used over %s of memory", text_bytes(allowance->bytes).s);
    return watchdog->spent > allowance->seconds
               ? text_format("took over %s s", text_value(allowance->seconds).s)
               : (Text){0};
}

static void check(Watchdog *watchdog) {
    Usage usage = look(*watchdog->passed.s);
    double now = clock_seconds();
    if (usage.ticks > watchdog->ticks)
        watchdog->spent += (double)(usage.ticks - watchdog->ticks) / (double)sysconf(_SC_CLK_TCK);
    else if (!usage.is_running)
        watchdog->spent += MIN(now - watchdog->last_look, LONGEST_PAUSE);
    watchdog->ticks = usage.ticks;
    watchdog->last_look = now;
    if (*watchdog->passed.s && now > watchdog->killed_at + GRACE_SECONDS)
        abort();
    if (!*watchdog->passed.s && *(watchdog->passed = limit_passed(watchdog, usage)).s) {
        watchdog->killed_at = now;
        look(true);
    }
}

static _Noreturn void *keep_watch(void *self) {
    for (Watchdog *watchdog = self;;) {
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_BETWEEN_LOOKS}, NULL);
        pthread_mutex_lock(&watchdog->lock);
        if (watchdog->is_armed)
            check(watchdog);
        pthread_mutex_unlock(&watchdog->lock);
    }
}

Watchdog *watchdog_open(void) {
    Watchdog *watchdog = memory_alloc(1, sizeof *watchdog);
    pthread_mutex_init(&watchdog->lock, NULL);
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_watch, watchdog) != 0)
        abort();
    pthread_detach(thread);
    (void)!nice(NICENESS); // on Linux, this is for the calling thread alone
    return watchdog;
}

void watchdog_arm(Watchdog *watchdog, Allowance allowance) {
    pthread_mutex_lock(&watchdog->lock);
    watchdog->is_armed = true;
    watchdog->allowance = allowance;
    watchdog->spent = 0;
    watchdog->last_look = clock_seconds();
    watchdog->ticks = look(false).ticks;
    watchdog->passed = (Text){0};
    pthread_mutex_unlock(&watchdog->lock);
}

Text watchdog_disarm(Watchdog *watchdog) {
    pthread_mutex_lock(&watchdog->lock);
    check(watchdog);
    look(true);
    while (waitpid(-1, NULL, getpid() == 1 ? 0 : WNOHANG) > 0) {
    }
    watchdog->is_armed = false;
    Text passed = watchdog->passed;
    pthread_mutex_unlock(&watchdog->lock);
    return passed;
}
