// What a command line asks for, once its options have been read.
#pragma once

#include "capture/cache.h"
#include "state/state.h"

typedef enum { ROUTE_AUTO, ROUTE_PBO, ROUTE_COPY, ROUTE_SIM } Route;

extern const char *const route_names[];

// What the options are read against.
typedef struct {
    const SceneTable *scenes;
    CaptureCache *captures; // for a program that is to be shown; NULL if it is only to be run
    const char *beside;     // a file whose folder is searched before the current one, or NULL
} OptionContext;

// All that the options can say. The strings are the caller's.
typedef struct {
    State state;
    OptionContext context;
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
    int launch; // of the program, from 1
    const char *report;
    double most_sectors, most_conflicts; // negative for no limit
    double timeout;
} Request;
