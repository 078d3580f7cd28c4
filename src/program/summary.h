// What one run of a program did, in memory that does not grow with the number of its launches.
#pragma once

#include "program/locator.h"

// After so many, a launch is kept only if it has a new finding, and then only as many again.
enum { SUMMARY_MOST_LAUNCHES = 1000 };

// All the launches of one kernel from one line.
typedef struct {
    const char *kernel;
    Site site;
    int64_t count;
    Dim3 grid, block; // of the first
    bool grid_varies, block_varies;
    Counts counts;
    bool has_error;
} LaunchGroup;

// The highest that a figure has been in any launch.
typedef struct {
    double figure;
    int64_t launch; // 0 if it has never been above 0
    const char *kernel;
    Party line;
} Worst;

// Zero is empty, once it has its places.
typedef struct {
    SourceLocator locator;
    // A finding that repeats is counted where it first came. Those with no kernel are calls.
    ARRAY(LaunchRecord) records;
    int64_t launch_count;
    ARRAY(LaunchGroup) groups;
    Worst sectors;   // for each request, of one line's loads, stores or atomics
    Worst conflicts; // of a whole launch, with the line that has most
    bool is_sampled; // some launch ran only some of its blocks
    Words names;
    Packet capture;
    int status;     // as from waitpid
    bool has_ended; // by itself
    Error stop;     // why it has not
} RunSummary;

void summary_add(RunSummary *summary, Packet *launch);
void summary_free(RunSummary *summary);

int summary_count_findings(const RunSummary *summary, bool errors);

// How the program came to grief, or empty if it ended with status 0 or was stopped. After a
// sample its status says nothing, since its own checks must fail.
Text summary_run_error(const RunSummary *summary);

// That, or why it was stopped.
Text summary_stop_reason(const RunSummary *summary);
