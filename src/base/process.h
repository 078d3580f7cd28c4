// Starts other programs, with no shell, and waits for them. Nothing else starts a process.
#pragma once

#include "base/error.h"
#include "base/words.h"

#include <sys/types.h>

// How to start a program. Only `words` must be given.
typedef struct {
    const Words *words;       // the command and its arguments
    const char *path;         // of the program, if that is not the first word
    const char *input;        // a file for its standard input; NULL for our own
    int input_pipe;           // a descriptor in place of that file, or 0
    int output;               // a descriptor for its standard output; 0 for our own
    int errors;               // a descriptor for its standard error; 0 for our own
    int socket;               // a descriptor that it inherits, or 0
    const char *variables[4]; // each is "NAME=VALUE" for its environment, or NULL
    bool is_apart;            // it gets a process group of its own, which Ctrl-C does not reach
    const char *folder;       // the folder that it starts in; NULL for our own
} ProcessPlan;

// Returns the new process's id, or 0 with the cause in errno if it could not start.
pid_t process_start(const ProcessPlan *plan);

// Says whether a process has ended, and then gives its `status` as waitpid does. If it has not,
// this sleeps for a moment, so that it can be called in a loop.
bool process_has_ended(pid_t process, int *status);

// Kills a process and waits for it. If it was started apart, its whole group is killed too.
void process_kill(pid_t process, bool is_apart);

// Kills every process that was started with this "NAME=VALUE" in its environment. Children inherit
// a variable, so this reaches all that a program has started, even after their parents have gone.
void process_kill_marked(const char *variable);

// Runs a quick program to its end, and returns all that it printed. The caller frees that.
char *process_output(const Words *words);

// Runs a tool that writes a file, to its end, and frees the list of words.
bool process_run_tool(Words *command, Error *error);

// Returns the value of a variable of our own environment, or "" if the variable is not set.
const char *process_variable(const char *name);
