// Starts other programs, with no shell, and waits for them. Nothing else starts a process.
#pragma once

#include "base/words.h"

#include <sys/types.h>

typedef struct {
    const Words *words;
    const char *path;     // if it is not the first word
    const char *input;    // a file; NULL for our own
    int input_pipe;       // a descriptor in place of that file, or 0
    int output;           // a descriptor for its standard output; 0 for our own
    bool keeps_errors;    // its standard error stays our own, and does not go to `output`
    int socket;           // that it inherits, or 0
    const char *variable; // "NAME=VALUE" for its environment, or NULL
    bool is_apart;        // in a group of its own, out of the terminal's reach
} ProcessPlan;

// 0, with the cause in errno, if it could not start.
pid_t process_start(const ProcessPlan *plan);

// Whether it has ended, or does within a moment. `status` is as from waitpid.
bool process_has_ended(pid_t process, int *status);

// With its whole group, if it is apart.
void process_kill(pid_t process, bool is_apart);
