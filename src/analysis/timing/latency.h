// How long a block would take with an SM to itself, if no unit were ever too busy for it.
#pragma once

#include "analysis/timing/block_log.h"
#include "analysis/timing/costs.h"

typedef struct {
    double seconds;
    double waiting;         // the part of that in which its slowest warp issues nothing
    double loop_iterations; // that a warp makes from one barrier to the next
} BlockLatency;

// Times a block's log. `costs` are by operation, and `latencies` are the waits for global memory,
// by site. A long log is followed up to the first barrier after `most_ops` operations, and the rest
// is taken to be alike.
BlockLatency latency_of(const LogContext *context, const BlockLog *block, const OpCost *costs,
                        const double *latencies, int64_t most_ops);
