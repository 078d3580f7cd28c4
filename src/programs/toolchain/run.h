// Runs a compiled program, and gathers what its runtime reports into a summary.
#pragma once

#include "programs/toolchain/summary.h"

typedef struct {
    const ProgramArgs *args;
    const Build *build;
    bool is_simulated;
    RuntimeConfig config;  // program_run fills in its folder, its module count and its deadline
    bool ignores_comments; // a `warpglass: allow` comment in a source does not excuse a finding
    double seconds;        // the time that the run may take, or 0 for no limit
    const char *folder;    // the folder to run in; NULL for our own
    const char *variable;  // on a GPU, a "NAME=VALUE" for its environment; or NULL
    Listener listener;

    const char *input; // a file for its standard input; NULL for our own
    int output;        // a descriptor that takes its standard output, whatever follows; or 0
    bool is_quiet;     // what it prints is not shown
    bool keeps_output; // the summary gets a copy of what it prints
} RunJob;

// Runs the program until it ends or must be stopped; the summary says which. The caller frees the
// summary, before freeing the job's args.
void program_run(const RunJob *job, RunSummary *summary);
