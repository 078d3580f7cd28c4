// Reads and writes the plain options. An option is plain if all that it does is to store its value
// in one member of a struct. Such an option needs no code: a PlainOption describes it.
#pragma once

#include "ui/options/request.h"

// What is typed, and the type of the member that stores it.
typedef enum {
    PLAIN_NONE,   // the option is not plain
    PLAIN_FLAG,   // nothing; a bool
    PLAIN_WHOLE,  // a whole number in a range; an int
    PLAIN_REAL,   // any number in a range; a double
    PLAIN_CHOICE, // one of some names; its index, in an int or an enum
    PLAIN_TEXT,   // a name or a path that must outlast the arguments; a Text
    PLAIN_PATH,   // a path; a pointer into the arguments
} PlainKind;

// The struct that has the member.
typedef enum {
    HOLDER_REQUEST, // the Request; such an option is never written back into a command
    HOLDER_STATE,   // the State
    HOLDER_SCENE,   // the SceneState of the scene that is shown
    HOLDER_PROGRAM, // the ProgramSpec
} PlainHolder;

// Where a member is. The macros below make one from the member's name.
typedef struct {
    PlainHolder holder;
    size_t offset, size;
} PlainMember;

#define IN_REQUEST(name) PLAIN_MEMBER(HOLDER_REQUEST, Request, name)
#define IN_STATE(name) PLAIN_MEMBER(HOLDER_STATE, State, name)
#define IN_SCENE(name) PLAIN_MEMBER(HOLDER_SCENE, SceneState, name)
#define IN_PROGRAM(name) PLAIN_MEMBER(HOLDER_PROGRAM, ProgramSpec, name)
#define PLAIN_MEMBER(which, Type, name)                                                            \
    { .holder = (which), .offset = offsetof(Type, name), .size = sizeof(((Type *)0)->name) }

typedef struct {
    PlainKind kind;
    PlainMember member;
    double least, most;       // for a number
    const char *const *names; // for a choice; the list ends with NULL

    // Where the launch decides what is allowed, these take the place of `most` and `names`.
    double (*most_for)(const Settings *settings);
    const char *const *(*names_for)(const Settings *settings);
} PlainOption;

// Checks the value, and stores it in the request.
bool plain_read(const PlainOption *option, Request *request, const char *value, Error *error);

// Returns the option's value in a state. The text is empty if the member is as it is by default:
// zero, or for a real number its least.
Text plain_write(const PlainOption *option, const State *state);
