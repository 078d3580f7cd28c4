// Measures what a *trial* uses: the process that grades one submission, and all that it has
// started. All of this is read from /proc, which needs no privileges. Resource limits would not do,
// since they apply to each process by itself, and control groups are often closed to ordinary
// users.
#include "course/sandbox/usage.h"

#include "base/memory.h"
#include "base/text.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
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

enum { LONGEST_STAT_LINE = 1024, MOST_KILLING_PASSES = 100 };

// What a `stat` file says of a process or a thread.
typedef struct {
    bool is_running;
    bool is_dead; // it has ended, and its parent has yet to wait for it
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
    stat->is_dead = state == 'Z';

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

// Makes one pass over all processes, and returns whether it killed any that had not died yet.
static bool kill_session_once(pid_t session) {
    DIR *all = opendir("/proc");
    if (!all)
        return false;

    bool has_killed = false;
    for (long process = next_id(all); process; process = next_id(all)) {
        ProcStat stat;
        bool is_member = read_stat(text_format("/proc/%ld/stat", process).s, &stat) &&
                         stat.fields[STAT_SESSION] == session;
        if (is_member && process != getpid() && kill((pid_t)process, SIGKILL) == 0)
            has_killed = has_killed || !stat.is_dead;
    }
    closedir(all);
    return has_killed;
}

// A process may fork during a pass, so the passes go on until one finds nothing.
void usage_kill_session(pid_t session) {
    for (int pass = 0; pass < MOST_KILLING_PASSES; pass++)
        if (!kill_session_once(session))
            return;
}

void usage_kill_others(void) {
    // For a sandbox's first process, -1 means all the others in there, however fast they fork.
    if (usage_is_sandboxed())
        kill(-1, SIGKILL);
    else
        usage_kill_session(getpid());
}

// A process's folder in /proc belongs to its user.
bool usage_has_process_of(uid_t user) {
    DIR *all = opendir("/proc");
    if (!all)
        return false;

    bool is_found = false;
    for (long process = next_id(all); process && !is_found; process = next_id(all)) {
        struct stat about;
        is_found = stat(text_format("/proc/%ld", process).s, &about) == 0 && about.st_uid == user;
    }
    closedir(all);
    return is_found;
}
