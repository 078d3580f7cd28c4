// Measures and kills the processes of a trial, mostly from within the process that serves it. They
// are all the processes under bubblewrap, or without it those of the session which it leads.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// What the trial's processes use together, the caller's included.
typedef struct {
    long processes, threads;
    long ticks;      // of time on a CPU so far, with that of the children that they have waited for
    uint64_t bytes;  // of memory that is resident
    bool is_running; // some thread but the caller is on a CPU, or is waiting for one or for a disk
} TrialUsage;

// Says whether the caller is the first process under bubblewrap.
bool usage_is_sandboxed(void);

// It stops once it has seen more than `most_processes`, so that a fork bomb cannot keep it busy.
TrialUsage usage_measure(long most_processes);

// Kills all the trial's processes but the caller's.
void usage_kill_others(void);

// Kills the processes of a session, all but the caller's.
void usage_kill_session(pid_t session);

// Says whether any process on the machine runs as this user.
bool usage_has_process_of(uid_t user);
