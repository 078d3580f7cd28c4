// Runs a launch's blocks, on all cores where the kernel allows it. The caller owns the launch and
// all that it points to, and no thread outlives the call.
#pragma once

#include "sim/block.h"

// The blocks to run: `count` block numbers from `first` on or, if `list` is not NULL, `count` of
// its entries from `first` on.
typedef struct {
    int64_t first, count;
    const int64_t *list;
} SimBlocks;

// Runs some blocks of a launch. Returns the fault of the earliest block that has one, however many
// cores there are.
SimFault sim_launch_blocks(const SimLaunch *launch, SimBlocks blocks);

static inline SimBlocks sim_all_blocks(const SimLaunch *launch) {
    return (SimBlocks){.count = dim3_volume(launch->grid)};
}

static inline SimFault sim_launch(const SimLaunch *launch) {
    return sim_launch_blocks(launch, sim_all_blocks(launch));
}
