// What a command line asks for, once its options have been read. It comes in parts, so that a
// function can take just the one that it needs. The strings belong to the Arguments that were read.
#pragma once

#include "ui/options/context.h"
#include "ui/options/device_options.h"

// This is the sample that a bare --sample asks for: as many blocks as can be run quickly.
enum { SAMPLE_QUICK = -1 };

// Which program is run, if any, and how a program or a scene is run.
typedef struct {
    ProgramSpec program;
    bool has_profile;          // the user named the GPU model that `program` has
    int launch;                // the launch to capture, from 1; 0 if no number was given
    const char *launch_kernel; // if not NULL, the kernel whose first launch is captured
    int64_t sample;            // the blocks of a scene to run: a number, 0 for all, or SAMPLE_QUICK
    double timeout;            // in seconds; 0 for none
    bool wants_model;          // each launch also gets a modelled time
    bool has_no_sandbox;
} RunOptions;

// What a command does with its result: where it writes it, and how it judges it.
typedef struct {
    const char *output, *report, *junit, *html; // paths; each is NULL if it was not given
    const char *autograder;                     // the path of a zip for Gradescope, or NULL
    bool json;
    bool watches;   // the command runs again whenever one of its files is saved
    double seconds; // the longest that a video may play; 0 for the usual
    bool is_strict; // a warning fails too
    double most_sectors, most_conflicts; // negative for no limit
} ResultOptions;

typedef struct {
    State state; // what is shown
    int page;    // the lesson's page that is shown, from 1; 0 if none was given
    RunOptions run;
    DeviceOptions device;
    ResultOptions result;
} Request;
