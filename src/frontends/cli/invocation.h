// What each command is given, and the commands themselves. A command takes the invocation apart,
// and passes on only the parts that its helpers need. It owns none of them.
//
// A command that fails returns false with an error, which decides the exit status. One that has
// printed its own findings fails with ERROR_FAULT and an empty message.
#pragma once

#include "ui/options/arguments.h"

typedef struct {
    const Arguments *arguments; // the command line, as it was typed
    const char *operand;        // the name that follows a command which takes one, or NULL
    OptionContext context;      // with the files and launches that have been read so far
    Request request;            // what the options ask for
} Invocation;

bool command_window(const Invocation *invocation, Error *error);
bool command_render(const Invocation *invocation, Error *error);
bool command_lesson(const Invocation *invocation, Error *error);

// If the program ends with a status other than 0, this fails with that status in the error.
bool command_run(const Invocation *invocation, Error *error);
bool command_check(const Invocation *invocation, Error *error);

bool command_exercise(const Invocation *invocation, Error *error);
bool command_grade(const Invocation *invocation, Error *error);

bool command_stats(const Invocation *invocation, Error *error);
bool command_explain(const Invocation *invocation, Error *error);
bool command_test(const Invocation *invocation, Error *error);
bool command_devices(const Invocation *invocation, Error *error);
bool command_bench(const Invocation *invocation, Error *error);

// Fails a command that has already said what is wrong. It returns false.
static inline bool command_fail_silently(Error *error, ErrorCode code) {
    *error = (Error){.code = code};
    return false;
}
