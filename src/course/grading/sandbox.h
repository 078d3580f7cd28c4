// Starts the process of a *trial*, which compiles and runs one submission, and collects its result.
// That process runs under bubblewrap, unless the lecturer trusts the code.
#pragma once

#include "base/listener.h"
#include "course/grading/trial.h"

#include <sys/types.h>

// How trials are started. The owner closes it, after a failure too.
typedef struct {
    Words command;
    Path nvcc;
    bool uses_bubblewrap;
    Arena arena;
} Sandbox;

typedef struct {
    bool is_waived;   // the user has given --no-sandbox
    bool is_own_work; // a lone answer to an exercise is graded, as a student does for themselves
    const char *nvcc; // NULL to look for one
    Listener listener;
} SandboxOptions;

// `secrets` are files and folders that must stay out of sight, even if they are among the system's.
bool sandbox_open(Sandbox *sandbox, const SandboxOptions *options, const Words *secrets,
                  Error *error);
void sandbox_close(Sandbox *sandbox);

// A trial that is under way. It stands for none when zeroed.
typedef struct {
    pid_t process;
    int result, messages; // files in memory that take its standard output and its standard error
    Path folder;          // a temporary folder to remove afterwards, or empty
} RunningTrial;

// Starts a trial. It fills in the job's folder and nvcc itself.
bool sandbox_start(const Sandbox *sandbox, TrialJob job, RunningTrial *running, Error *error);

// Returns whether the trial has ended. If so, this gives its result, which the caller frees.
bool sandbox_finish(const Sandbox *sandbox, RunningTrial *running, Trial *trial);

// Kills the trial if it is still running, and cleans up after it.
void sandbox_stop(RunningTrial *running);
