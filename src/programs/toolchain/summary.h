// What one run of a program did, in memory that does not grow with the number of its launches.
#pragma once

#include "programs/toolchain/locator.h"

// This many launches are kept. Up to as many more are kept if they have a new finding.
enum { SUMMARY_MOST_LAUNCHES = 1000 };
enum { SUMMARY_MOST_OUTPUT_BYTES = 1 << 16 };

// All the launches of one kernel from one line.
typedef struct {
    const char *kernel;
    Site site;
    int64_t count;
    Dim3 grid, block; // of the first
    bool grid_varies, block_varies;
    Counts counts;
    int64_t modelled; // how many of the launches have a forecast
    double modelled_seconds;
    Forecast slowest;
    bool has_error;
} LaunchGroup;

// The highest that a figure has been in any launch.
typedef struct {
    double figure;
    int64_t launch; // 0 if it has never been above 0
    const char *kernel;
    FindingLocation line;
} Worst;

// With its locator set and the rest zero, it is empty.
typedef struct {
    SourceLocator locator;
    // A finding that repeats is counted in the first record that had it. A record with no kernel is
    // a call of the runtime.
    ARRAY(LaunchRecord) records;
    int64_t launch_count;
    ARRAY(LaunchGroup) groups;
    Worst sectors;    // for each request, of one line's loads, stores or atomics
    Worst conflicts;  // of a whole launch, with the line that has most
    bool is_sampled;  // some launch ran only some of its blocks
    Findings allowed; // by a comment in the source
    bool ignores_comments;
    ARRAY(Activity) activities;
    LeakRecord leaks;
    Words names;
    ARRAY(Packet) captures;
    Packet copies;      // for host_copies_unpack, if they were asked for
    ARRAY(char) output; // the start of what the program printed, if that was asked for
    bool is_output_cut;
    int status; // as from waitpid
    CrashRecord crash;
    bool has_started;
    bool has_ended; // by itself, whether well or badly
    Error stop;     // why it was stopped or never started, if it has not ended
} RunSummary;

// Adds a RECORD_LAUNCH. It fails if the record is damaged.
bool summary_add(RunSummary *summary, Packet *launch);

// Adds a finding for a crash of the host's code, once the run is over.
void summary_add_crash(RunSummary *summary);

void summary_free(RunSummary *summary);

int summary_count_findings(const RunSummary *summary, bool errors);

// Describes a bad exit status or a crash. It is empty if the program ended with status 0, or was
// stopped. After --sample the outputs are incomplete, so a bad status or a failed assert is no
// error.
Text summary_run_error(const RunSummary *summary);

// The run error if the program has ended, and otherwise why it was stopped. It is empty only after
// a run that went well.
Text summary_stop_reason(const RunSummary *summary);
