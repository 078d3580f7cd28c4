// Runs a launch's blocks, on all cores where the kernel allows it.
#pragma once

#include "sim/block.h"

// Which blocks: `count` of them from `first` on, or those of a list if there is one.
typedef struct {
    int64_t first, count;
    const int64_t *list;
} SimBlocks;

// The fault is that of the first block that has one, however many cores there are.
SimFault sim_launch_blocks(const SimLaunch *launch, SimBlocks blocks);

static inline SimFault sim_launch(const SimLaunch *launch) {
    return sim_launch_blocks(launch, (SimBlocks){0, dim3_volume(launch->grid)});
}
