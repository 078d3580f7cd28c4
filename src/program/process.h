// Starts other programs, with no shell, and waits for them while someone may give up.
#pragma once

#include "program/args.h"

#include <sys/types.h>

// Is told, many times a second, what is going on and how far it is: from 0 to 1, or negative if
// that is not known. `doing` is NULL while there is nothing to say. False gives up.
typedef struct {
    bool (*tell)(void *self, const char *doing, double done);
    void (*note)(void *self, const char *text); // whole lines, for standard error
    void *self;
} Listener;

typedef struct {
    const Words *words;
    const char *path;     // if it is not the first word
    const char *input;    // a file; NULL for our own
    int output;           // for both of its outputs; 0 for our own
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
