// The table of commands, which serves to choose one, to check its usage and to print the help. The
// table is a constant.
#pragma once

#include "frontends/cli/invocation.h"

// What may follow a command's name, apart from options.
typedef enum {
    TAKES_NOTHING,
    TAKES_SCENE, // a scene, or else a program if the command has OPTIONS_CAPTURE
    TAKES_NAME,
    TAKES_NAMES,
    TAKES_PROGRAM,
} CommandOperands;

typedef struct {
    const char *name, *usage, *summary;
    CommandOperands takes;
    unsigned options; // the groups that it takes
    bool (*run)(const Invocation *invocation, Error *error);
    const char *scene; // the scene that its options apply to, if it takes none; or NULL
} Command;

// A command, with the operands that a command line gives it. Each of those may be NULL.
typedef struct {
    const Command *command;
    const char *scene, *name;
    const char *surplus; // the first operand that the command has no use for
} CommandChoice;

// The list ends with a command that has no name.
const Command *commands_table(void);

// Finds the command that the first operand names. If it names none, the command is the window.
CommandChoice commands_choose(const Arguments *arguments);

// Fails if the command line has a program, an operand or an option that the command does not take.
bool commands_check_usage(CommandChoice choice, const Arguments *arguments, Error *error);
