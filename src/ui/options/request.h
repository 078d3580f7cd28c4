// What a command line asks for, once its options have been read.
#pragma once

#include "programs/capture/cache.h"
#include "ui/options/files.h"

typedef struct Arguments Arguments;

typedef enum { ROUTE_AUTO, ROUTE_PBO, ROUTE_COPY, ROUTE_SIM } Route;

extern const char *const route_names[];

// The context in which options are read.
typedef struct {
    const SceneTable *scenes;
    CaptureCache *captures; // needed to show a program; NULL if the program is only run
    const char *beside;     // a file whose folder is searched before the current one, or NULL
    NamedFiles *files;      // may be NULL
} OptionContext;

// The values of all the options. The strings belong to the caller.
typedef struct {
    State state;
    OptionContext context;
    bool has_resolution, has_size, has_profile;
    DeviceChoice device;
    Route route;
    const char *output, *junit;
    const char *operand; // the name that follows a command, if the command takes one
    int page;            // a lesson's page, from 1, or 0 if none was given
    double seconds;
    bool json;
    int64_t sample; // blocks: 0 for all, and -1 for as many as can be run quickly
    ProgramSpec program;
    int launch; // which of the program's launches to show, from 1; 0 if none was given
    const char *launch_kernel; // if not NULL, the kernel whose first launch is shown
    const char *report, *html;
    bool watches;
    bool wants_model, is_strict, has_no_sandbox;
    double most_sectors, most_conflicts; // negative for no limit
    double timeout;
    const Arguments *arguments; // as they were typed
} Request;
