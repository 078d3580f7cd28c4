// Lets blocks that must seem to run in order share the cores. A block that is ahead of its turn
// logs its stores and reductions to global memory, and they take effect when its turn comes. So
// even a sum of floats has the result that one core would give. That is sound only if the launch
// reads nothing that it writes.
#pragma once

#include "sim/block.h"

// One item of a warp's store, or its reduction, in one region.
typedef struct SimLoggedWrite {
    void (*apply)(const struct SimLoggedWrite *write);
    const SimOp *op;
    uint8_t *bytes;
    SimLanes lanes;
    uint32_t offsets[WARP_SIZE];
    uint64_t values[WARP_SIZE];
} SimLoggedWrite;

// The log of one core, whose owner frees the items.
struct SimWriteLog {
    const atomic_llong *turn; // all blocks before this place in the order have taken effect
    const atomic_llong *end;  // blocks after this place never take effect, since it has a fault
    int64_t first;            // the place of the first block in this log
    ARRAY(SimLoggedWrite) writes;
};

// Whether the launch's arguments keep what it reads apart from what it writes.
bool sim_can_defer_writes(const SimLaunch *launch);

// If a block has a log, this waits for its turn and applies the writes. From then on, the block
// writes at once. If an earlier block has a fault, the writes are dropped and the log is kept.
void sim_write_log_commit(SimBlock *block);

// Logs those lanes of an access that write global memory, and takes them out of the access. `apply`
// will get each item of the access on its own. If the log is full, this commits it instead.
void sim_write_log_add(SimAccess *access, void (*apply)(const SimLoggedWrite *write));
