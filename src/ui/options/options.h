// The one table of options. It serves to read the command line and lessons, to print the help, and
// to write the command that opens a view again.
#pragma once

#include "ui/options/request.h"

// The groups of options. Each command takes some of them.
enum {
    OPTIONS_LAUNCH = 1 << 0,
    OPTIONS_VIEW = 1 << 1,
    OPTIONS_SCREEN = 1 << 2,
    OPTIONS_DEVICE = 1 << 3,
    OPTIONS_ROUTE = 1 << 4,
    OPTIONS_OUTPUT = 1 << 5,
    OPTIONS_JSON = 1 << 6,
    OPTIONS_JUNIT = 1 << 7,
    OPTIONS_SAMPLE = 1 << 8,
    OPTIONS_LOOK = 1 << 9,
    OPTIONS_PAGE = 1 << 10,
    OPTIONS_PLAYED = 1 << 11,
    OPTIONS_SIZE = 1 << 12,
    // The groups for a user's program: how it is run, which launch is shown, and how it is graded.
    OPTIONS_PROGRAM = 1 << 13,
    OPTIONS_CAPTURE = 1 << 14,
    OPTIONS_GRADE = 1 << 15,
    OPTIONS_TIMEOUT = 1 << 16,
    OPTIONS_CLASS = 1 << 20, // for grading an assignment
    OPTIONS_MODEL = 1 << 21,
    // These flags are not groups. An option may have them in addition to its groups.
    OPTIONS_SCENE_ONLY = 1 << 17,
    OPTIONS_NAMES_FILE = 1 << 18, // the value is the path of a file to read
    OPTIONS_ADDS_UP = 1 << 19,    // if the option is repeated, its values are joined with commas
};

typedef struct {
    const char *name, *argument; // `argument` is NULL for a switch, and in [brackets] if optional
    unsigned group;
    const char *help;
    // `read` and `write` are NULL for a scene parameter or a scene's own option, which the scene
    // reads and writes.
    bool (*read)(Request *request, const char *value, Error *error);
    // Returns the option's value in a state. Empty text leaves the option out of the command, and a
    // switch that is on returns any other text.
    Text (*write)(const State *state);
} Option;

enum { MOST_OPTIONS = 72 };

// The table ends with an option that has no name.
const Option *options_table(void);
