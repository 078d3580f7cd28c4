// Starts the process of a trial, under bubblewrap unless the code is trusted.
#pragma once

#include "course/grading/trial.h"

#include <sys/types.h>

// The owner frees it, after a failure too.
typedef struct {
    Words command;
    Path nvcc;
    bool is_real; // false if there is no bubblewrap in the command
    Arena arena;
} Sandbox;

// `secrets` are files and folders that must stay out of sight, even if they are among the system's.
// `nvcc` may be NULL, to look for one.
bool sandbox_open(Sandbox *sandbox, bool is_real, const char *nvcc, const Words *secrets,
                  Error *error);
void sandbox_close(Sandbox *sandbox);

// A trial that is under way. Zero is none.
typedef struct {
    pid_t process;
    int result, messages; // files in memory
    Path folder;          // to remove afterwards, or empty
} Running;

// This fills in the job's folder and nvcc.
bool sandbox_start(const Sandbox *sandbox, TrialJob job, Running *running, Error *error);

// If the trial has ended, this gives its result, which the caller frees, and returns true.
bool sandbox_finish(const Sandbox *sandbox, Running *running, Trial *trial);
void sandbox_stop(Running *running);
