// Runs the steps of a build, several at once, and collects their messages. A step is one run of
// nvcc. The strings of its command belong to whoever added them.
#pragma once

#include "base/error.h"
#include "base/listener.h"
#include "base/process.h"

#include <stdint.h>

typedef struct {
    Words command;
    const char *log_path; // a file to save its messages in, or NULL
    bool is_quiet;        // its messages are shown only if it fails

    // steps_run fills these in.
    pid_t process;
    int log;    // a descriptor of the file in memory that takes its messages
    int status; // as from waitpid
} BuildStep;

// It is empty when zeroed, and its owner frees it.
typedef struct {
    ARRAY(BuildStep) list;
    int finished;    // how many have been seen to end, from the start of the list
    uint64_t memory; // the bytes that the running steps should keep within, or 0 for any number
} BuildSteps;

// Runs the steps that have been added since the last call. They must not depend on each other. If
// one fails, the rest are stopped and the error is an ERROR_COMPILE.
bool steps_run(BuildSteps *steps, Listener listener, Error *error);

// Returns the step that finished last. After an ERROR_COMPILE, that is the one that failed.
BuildStep *steps_last_finished(const BuildSteps *steps);

// These return the messages of all the finished steps that are not quiet, and those of the step
// that finished last. The caller frees them.
char *steps_warnings(const BuildSteps *steps);
char *steps_last_log(const BuildSteps *steps);

void steps_free(BuildSteps *steps);
