// Measures what a *trial* uses: the process that grades one submission, and all that it has
// started. All of this is read from /proc, which needs no privileges. Resource limits would not do,
// since they apply to each process by itself, and control groups are often closed to ordinary
// users.
#include "course/grading/usage.h"

#include "base/memory.h"
#include "base/text.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// These are the numbers that proc(5) gives to the fields of /proc/PID/stat.
enum {
    STAT_FIRST_NUMBER = 4, // the field that follows the state
    STAT_SESSION = 6,
    STAT_FIRST_TIME = 14, // the times in user and kernel mode, of the process and of its children
    STAT_LAST_TIME = 17,
    STAT_THREADS = 20,
    STAT_RESIDENT_PAGES = 24,
};

enum { LONGEST_STAT_LINE = 1024 };

// What a `stat` file says of a process or a thread.
typedef struct {
    bool is_running;
    long fields[STAT_RESIDENT_PAGES + 1];
} ProcStat;

// stat = id " (" name ") " state (" " number)*
static bool read_stat(const char *path, ProcStat *stat) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char line[LONGEST_STAT_LINE];
    size_t size = fread(line, 1, sizeof line - 1, file);
    fclose(file);
    line[size] = '\0';

    // A process chooses its own name, which may have brackets too. So the last one is taken.
    char *rest = strrchr(line, ')');
    if (!rest || strlen(rest) < strlen(") R"))
        return false;
    char state = rest[strlen(") ")];
    stat->is_running = state == 'R' || state == 'D'; // D is waiting for a disk

    rest += strlen(") R");
    for (int field = STAT_FIRST_NUMBER; field < COUNT_OF(stat->fields); field++)
        stat->fields[field] = strtol(rest, &rest, 10);
    return true;
}

// Returns the next entry of a folder of /proc that is a number, or 0 after the last.
static long next_id(DIR *folder) {
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        long id = strtol(entry->d_name, NULL, 10);
        if (id > 0)
            return id;
    }
    return 0;
}

// The calling thread does not count, since it is always running when it looks.
static bool has_running_thread(long process) {
    DIR *threads = opendir(text_format("/proc/%ld/task", process).s);
    if (!threads)
        return false;

    bool is_running = false;
    for (long thread = next_id(threads); thread && !is_running; thread = next_id(threads)) {
        ProcStat stat;
        Text path = text_format("/proc/%ld/task/%ld/stat", process, thread);
        is_running = thread != gettid() && read_stat(path.s, &stat) && stat.is_running;
    }
    closedir(threads);
    return is_running;
}

// A sandbox has process numbers of its own, and the trial's process is the first in there.
bool usage_is_sandboxed(void) {
    return getpid() == 1;
}

// Reads a process's `stat`. It returns false if the process has gone, or is not one of the trial's.
// In a sandbox all processes are, and outside one those of the session that we lead.
static bool read_trial_process(long process, ProcStat *stat) {
    if (!read_stat(text_format("/proc/%ld/stat", process).s, stat))
        return false;
    return usage_is_sandboxed() || stat->fields[STAT_SESSION] == getpid();
}

static void add_process(TrialUsage *usage, long process, const ProcStat *stat) {
    usage->processes++;
    usage->threads += stat->fields[STAT_THREADS];
    usage->bytes += (uint64_t)stat->fields[STAT_RESIDENT_PAGES] * (uint64_t)sysconf(_SC_PAGESIZE);
    for (int field = STAT_FIRST_TIME; field <= STAT_LAST_TIME; field++)
        usage->ticks += stat->fields[field];
    usage->is_running = usage->is_running || has_running_thread(process);
}

TrialUsage usage_measure(long most_processes) {
    TrialUsage usage = {0};
    DIR *all = opendir("/proc");
    if (!all)
        return usage;

    for (long process = next_id(all); process; process = next_id(all)) {
        ProcStat stat;
        if (read_trial_process(process, &stat))
            add_process(&usage, process, &stat);
        if (usage.processes > most_processes)
            break;
    }
    closedir(all);
    return usage;
}

void usage_kill_others(void) {
    // For a sandbox's first process, -1 means all the others in there, however fast they fork.
    if (usage_is_sandboxed())
        kill(-1, SIGKILL);

    DIR *all = opendir("/proc");
    if (!all)
        return;
    for (long process = next_id(all); process; process = next_id(all)) {
        ProcStat stat;
        if (process != getpid() && read_trial_process(process, &stat))
            kill((pid_t)process, SIGKILL);
    }
    closedir(all);
}
