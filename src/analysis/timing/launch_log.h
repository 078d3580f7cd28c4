// The logs of a few blocks, which stand for all of a launch's. A block that was not run is taken to
// do what a logged one did, at other addresses.
#pragma once

#include "analysis/timing/motion.h"

typedef struct {
    LogContext context;
    SimLaunch launch; // what was run for the logs
    // A kernel is oblivious if no value in memory can decide an address or a branch. Such a one is
    // run in this form, without its arithmetic.
    SimKernel stripped;
    BlockLogs blocks;
    SiteMotion *motions; // by site
    int site_count;
    LogTotals totals; // of the whole launch
} LaunchLog;

// Logs all blocks if that is quick, and otherwise a sample, which is larger if the blocks differ.
// The caller frees the log, after a failure too, and must not move it.
bool launch_log_record(LaunchLog *log, const SimLaunch *launch, const GpuModel *model,
                       Error *error);
void launch_log_free(LaunchLog *log);

// Returns the index of the log that stands for a block.
int launch_log_stand_in(const LaunchLog *log, int64_t block);
