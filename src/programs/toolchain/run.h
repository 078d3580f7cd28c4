// Runs a compiled program, and listens to its runtime.
#pragma once

#include "programs/toolchain/summary.h"

typedef struct {
    const ProgramArgs *args;
    const Build *build;
    bool is_simulated;
    RuntimeConfig config; // its folder, modules and deadline are filled in later
    double seconds;       // that it may take, or 0
    const char *input;    // a file; NULL for our own
    bool is_quiet;        // its output is dropped
    bool keeps_output;    // the summary gets a copy of its output
    const char *variable; // for a GPU: "NAME=VALUE", or NULL
    Listener listener;
    int output;            // a descriptor that takes its standard output instead, or 0
    bool ignores_comments; // `warpglass: allow` in a source accepts no finding
    const char *folder;    // that it runs in; NULL for our own
} RunJob;

// The summary says how the program ended. The caller frees it, before freeing the job's args.
void program_run(const RunJob *job, RunSummary *summary);
