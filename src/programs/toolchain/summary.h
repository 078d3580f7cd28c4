// What one run of a program did, in memory that does not grow with the number of its launches. A
// summary owns all its strings. It has one copy of each kernel's name, so those compare with `==`.
#pragma once

#include "programs/toolchain/locator.h"

enum {
    // The records of this many launches are kept, and up to as many more that have a new finding.
    SUMMARY_MOST_LAUNCHES = 1000,
    SUMMARY_MOST_OUTPUT_BYTES = 1 << 16,
};

// All the launches of one kernel from one place in the host's code.
typedef struct {
    const char *kernel;
    Site site;
    int64_t count;
    Dim3 grid, block; // of the first launch
    bool grid_varies, block_varies;
    Counts counts; // summed over the launches
    bool has_error;

    int64_t modelled;        // how many of the launches have a forecast
    double modelled_seconds; // the sum of those forecasts
    Forecast slowest;
} LaunchGroup;

// The highest that a figure has been in any launch, and where that was.
typedef struct {
    double figure;
    int64_t launch; // 0 if the figure has never been above 0
    const char *kernel;
    FindingLocation line;
} WorstFigure;

// To make an empty one, set the locator and zero the rest. Its owner frees it.
typedef struct {
    SourceLocator locator;
    Words names; // the one copy of each kernel's name, and of each string of a finding

    // A record with no kernel is a call of the runtime that had a finding. A finding that repeats
    // is counted in the first record that had it.
    ARRAY(LaunchRecord) records;
    ARRAY(LaunchGroup) groups;
    int64_t launch_count;
    bool is_sampled;       // some launch ran only some of its blocks
    WorstFigure sectors;   // the sectors per request of one line's loads, stores or atomics
    WorstFigure conflicts; // the bank conflicts of a whole launch, and the line that has most

    Findings allowed;      // those that a `warpglass: allow` comment has excused
    bool ignores_comments; // such comments excuse nothing

    ARRAY(Activity) activities;
    LeakRecord leaks;
    ARRAY(Packet) captures; // for capture_record_unpack
    Packet copies;          // for host_copies_unpack, if they were asked for
    ARRAY(char) output;     // the start of what the program printed, if that was asked for
    bool is_output_cut;

    bool has_started;
    RunStage stage; // the furthest of any of its processes
    bool has_ended; // by itself, whether well or badly
    int status;     // as from waitpid, if it has ended
    CrashRecord crash;
    Error stop; // why it was stopped or never started, if it has not ended
} RunSummary;

// Adds a RECORD_LAUNCH. It fails if the record is damaged.
bool summary_add(RunSummary *summary, Packet *launch);

// Adds a finding if the host's code has crashed at a known place. Call it once the run is over.
void summary_add_crash(RunSummary *summary);

// Says why a run that ended well has checked nothing. The text is empty for any other run.
Text summary_why_unchecked(const RunSummary *summary);

void summary_free(RunSummary *summary);

// Counts the distinct findings that are errors, or else those that are warnings.
int summary_count_findings(const RunSummary *summary, bool errors);

// Says whether any block of any launch has run.
bool summary_has_run_a_block(const RunSummary *summary);

// Says whether the group of this index is the first of its kernel's. A kernel has a group for each
// place that launches it.
bool summary_is_kernels_first_group(const RunSummary *summary, int index);

// Describes a bad exit status or a crash. It is empty if the program ended with status 0, or was
// stopped. After --sample the outputs are incomplete, so a bad status or a failed assert is no
// error.
Text summary_run_error(const RunSummary *summary);

// Returns the run error if the program has ended, and otherwise why it was stopped. It is empty
// only after a run that went well.
Text summary_stop_reason(const RunSummary *summary);
