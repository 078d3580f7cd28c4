// The logs of a few blocks, which stand for all of a launch's. A block that was not run is taken to
// do what a logged one did, at other addresses.
#pragma once

#include "analysis/timing/block_log.h"

// How one load, store or atomic moves through memory from block to block. Addresses are in words,
// with the buffer's number above them as in a line's number.
typedef struct {
    const SimOp *op;
    bool is_regular; // it moves by `strides` for each step of blockIdx.x, y and z
    int64_t strides[3];
    int64_t lowest,
        range; // an irregular one moves by strides[0] for each block, and wraps in this range
} AccessMotion;

typedef struct {
    LogContext context;
    SimLaunch launch;
    SimKernel stripped; // what it runs, if the kernel is oblivious
    BlockLogs blocks;
    AccessMotion *motions; // by LineAccess's `access`
    int access_count;
    LogTotals totals; // of the whole launch
} LaunchLog;

// Logs all blocks if that is quick, and otherwise a sample, which is larger if the blocks differ.
// The caller frees the log, after a failure too, and must not move it.
bool launch_log_record(LaunchLog *log, const SimLaunch *launch, const GpuModel *card, Error *error);
void launch_log_free(LaunchLog *log);

// Returns the index of the log that stands for a block.
int launch_log_stand_in(const LaunchLog *log, int64_t block);
