// Starts the process of a *trial*, which compiles and runs one submission, and collects its result.
// That process runs under bubblewrap, or else confines itself as far as the machine allows.
#pragma once

#include "base/listener.h"
#include "course/sandbox/secrets.h"
#include "course/sandbox/spare_user.h"
#include "course/sandbox/trial.h"

// How trials are started. The owner closes it, after a failure too.
typedef struct {
    Words command;
    Path nvcc;              // the one that was chosen or found
    const char *trial_nvcc; // the same, or a copy of it that another user can reach
    bool uses_bubblewrap;

    // These are for trials without bubblewrap.
    Confinement confinement; // each trial fills in its own user
    bool changes_user;
    Path folder; // holds each trial's own folder
    LockedSecrets locked;

    Arena arena;
} Sandbox;

typedef struct {
    bool is_waived;   // the user has given --no-sandbox
    bool is_own_work; // a lone answer to an exercise is graded, as a student does for themselves
    const char *nvcc; // NULL to look for one
    Listener listener;
} SandboxOptions;

// `secrets` are files and folders that must stay out of sight, even if they are among the system's.
// If they cannot, this fails, unless the sandbox is waived or the work is the user's own. Then the
// listener is told what is exposed.
bool sandbox_open(Sandbox *sandbox, const SandboxOptions *options, const Words *secrets,
                  Error *error);
void sandbox_close(Sandbox *sandbox);

// A trial that is under way. It stands for none when zeroed.
typedef struct {
    pid_t process;
    pid_t session;        // that of all its processes, or 0 under bubblewrap
    int result, messages; // files in memory that take its standard output and its standard error
    Path folder;          // a temporary folder to remove afterwards, or empty
    SpareUser user;
    uint64_t earlier_kills; // container_count_kills at its start
} RunningTrial;

// Starts a trial. It fills in the job's folder, nvcc, confinement and memory itself.
bool sandbox_start(const Sandbox *sandbox, TrialJob job, RunningTrial *running, Error *error);

// Returns whether the trial has ended. If so, this gives its result, which the caller frees.
bool sandbox_finish(const Sandbox *sandbox, RunningTrial *running, Trial *trial);

// Kills the trial if it is still running, and cleans up after it.
void sandbox_stop(RunningTrial *running);
