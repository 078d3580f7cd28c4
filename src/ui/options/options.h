// The one table of options. It serves to read the command line and lessons, to print the help, and
// to write the command that opens a view again. The table is a constant.
#pragma once

#include "ui/options/plain.h"

// The groups of options. Each command takes some of them, and an option may be in several.
enum {
    OPTIONS_LAUNCH = 1 << 0, // which launch of a scene is run
    OPTIONS_VIEW = 1 << 1,   // how a launch is shown
    OPTIONS_LOOK = 1 << 2,   // the view options that a lesson's presenter may choose
    OPTIONS_SCREEN = 1 << 3, // the size and the border of the picture
    OPTIONS_SIZE = 1 << 4,
    OPTIONS_SAMPLE = 1 << 5,
    OPTIONS_PAGE = 1 << 6,

    OPTIONS_PROGRAM = 1 << 7, // how a user's program is built and run
    OPTIONS_CAPTURE = 1 << 8, // which of its launches is shown
    OPTIONS_TIMEOUT = 1 << 9,
    OPTIONS_MODEL = 1 << 10,
    OPTIONS_DEVICE = 1 << 11,
    OPTIONS_ROUTE = 1 << 12,

    OPTIONS_OUTPUT = 1 << 13,
    OPTIONS_VIDEO = 1 << 14,
    OPTIONS_JSON = 1 << 15,
    OPTIONS_JUNIT = 1 << 16,
    OPTIONS_CHECK = 1 << 17,    // what `check` writes, and what makes it fail
    OPTIONS_GRADE = 1 << 18,    // how an assignment is graded
    OPTIONS_EXERCISE = 1 << 19, // what is written for an assignment, in place of its starter

    // These are traits, which an option may have beside its groups.
    OPTIONS_SCENE_ONLY = 1 << 20, // a user's program does not take it
    OPTIONS_NAMES_FILE = 1 << 21, // the value is the path of a file to read
    OPTIONS_ADDS_UP = 1 << 22,    // if the option is repeated, its values are joined with commas
};

// An option is read in one of three ways: as a plain option, by `read`, or by `read_request`. One
// that has none of them belongs to a scene, which reads and writes it.
typedef struct {
    const char *name;
    const char *argument; // as the help shows it: NULL for a flag, and in [brackets] if optional
    unsigned groups;
    const char *help;

    PlainOption plain;
    bool (*read)(State *state, const char *value, Error *error);
    bool (*read_request)(Request *request, const char *value, Error *error);

    // This returns the value in a state of an option that is not plain. Empty text leaves the
    // option out of the command, as does NULL here. A flag that is on returns any other text.
    Text (*write)(const State *state);
} Option;

enum { MOST_OPTIONS = 72 };

// The options are in the order in which they are applied.
const Option *options_table(void);
int options_count(void);

static inline bool option_belongs_to_a_scene(const Option *option) {
    return option->plain.kind == PLAIN_NONE && !option->read && !option->read_request;
}
