// The one table of options. It reads the command line, prints the help, and writes the command
// that reproduces a view.
#pragma once

#include "device/choice.h"
#include "program/capture_cache.h"
#include "scenes/state.h"

typedef enum { ROUTE_AUTO, ROUTE_PBO, ROUTE_COPY, ROUTE_SIM } Route;

extern const char *const route_names[];

// All that the options can say. The strings are the caller's.
typedef struct {
    State state;
    bool has_resolution, has_size, has_profile;
    DeviceChoice device;
    Route route;
    const char *output, *junit;
    const char *operand; // of a command that takes a name
    int page;            // from 1, or 0
    double seconds;
    bool json;
    int64_t sample; // blocks: 0 for all, and -1 for as many as can be run quickly
    ProgramSpec program;
    int launch;             // of the program, from 1
    CaptureCache *captures; // for programs that are shown; else NULL
    const char *report;
    double most_sectors, most_conflicts; // negative for no limit
    double timeout;
} Request;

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
    // Those of a program: how it is run, which of it is shown, and how it is graded.
    OPTIONS_PROGRAM = 1 << 13,
    OPTIONS_CAPTURE = 1 << 14,
    OPTIONS_GRADE = 1 << 15,
    OPTIONS_TIMEOUT = 1 << 16,
    OPTIONS_SCENE_ONLY = 1 << 17, // as well as another group
};

typedef struct {
    const char *name, *argument; // no argument for a switch, and [ONE] that may be left out
    unsigned group;
    const char *help;
    bool (*read)(Request *request, const char *value, Error *error); // NULL for a scene's dial
    // Its value in this state. Empty leaves the option out; a switch that is on gives anything.
    Text (*write)(const State *state);
} Option;

enum { MOST_OPTIONS = 56 };

// The table ends with an option that has no name.
const Option *options_table(void);

// What was typed. Zero is nothing.
typedef struct {
    const char *scene;
    const char *values[MOST_OPTIONS]; // by the table's order; NULL where one was not given
    Text shapes;                      // all the values of --shape
    ProgramArgs program;              // its owner frees it
} Arguments;

// Of two values for an option the later counts, but shapes add up.
void options_give(Arguments *arguments, int option, const char *value);

// For program_args_take.
int options_own_words(char *const *words);

// The values are applied in the table's order, so the order in which they were typed doesn't
// matter. With a library, a program is run so that it can be shown. The request points into what
// was typed.
bool options_apply(Request *request, const Arguments *arguments, CaptureCache *captures,
                   Error *error);

// "warpglass matmul --kernel tiled --block 16 --size 80x48x128"
Text options_command(const State *state);

// Only as much of that as makes the launch.
Text options_launch_command(const Settings *settings);

// Reads such a command, with or without its first word. Double quotes keep a value together. Only
// options of these groups are allowed, and a program only with a library.
bool options_read_line(Request *request, const char *line, unsigned groups, CaptureCache *captures,
                       Error *error);
