// Lets blocks that must seem to run in order share the cores. A block that is ahead of its turn
// logs its stores and reductions to global memory, and they take effect when its turn comes. So
// even a sum of floats has the result that one core would give. That is sound only if the launch
// reads nothing that it writes. Each core owns a log, and closes it.
#pragma once

#include "sim/block.h"

#include <pthread.h>

typedef struct SimLoggedWrite SimLoggedWrite;

// Makes a logged write take effect.
typedef void (*SimApplyWrite)(const SimLoggedWrite *write);

// One item of a warp's store, or its reduction, in one region.
struct SimLoggedWrite {
    SimApplyWrite apply;
    const SimOp *op;
    uint8_t *bytes; // what the offsets count from
    SimLanes lanes;
    uint32_t offsets[WARP_SIZE];
    uint64_t values[WARP_SIZE];
};

// How far a launch has come. A block's turn is its position among the blocks to run.
typedef struct {
    atomic_llong turn; // all blocks before this one have taken effect
    atomic_llong end;  // blocks after this one never take effect, since it has a fault
    pthread_mutex_t lock;
    pthread_cond_t turn_has_moved;
} SimProgress;

// Blocks in a row that one core has run.
typedef struct {
    int64_t first, end; // turns
    int writes_end;     // in the log
} SimEndedBatch;

// The log of one core. The core goes on to another batch without waiting for the last one's turn,
// so that a core which the system takes away for a while does not hold up the others.
struct SimWriteLog {
    SimProgress *progress;
    int64_t first; // the first turn of the batch that is running
    ARRAY(SimLoggedWrite) writes;
    ARRAY(SimEndedBatch) batches;
    int applied_writes, applied_batches;
};

// Says whether a launch may log its writes. The kernel and the launch must allow it, and the
// arguments must keep what it reads apart from what it writes.
bool sim_can_defer_writes(const SimLaunch *launch);

// If a block has a log, this waits for its turn and applies the writes. From then on, the block
// writes at once. If an earlier block has a fault, the writes are dropped and the log is kept.
void sim_write_log_commit(SimBlock *block);

// Applies as much of a block's log as it can without waiting.
void sim_write_log_catch_up(SimBlock *block);

// Ends the batch that was running, which had `count` blocks.
void sim_write_log_end_batch(SimWriteLog *log, int64_t count);

// Waits for the turn of each batch, applies it, and frees the log.
void sim_write_log_close(SimWriteLog *log);

// Logs those lanes of an access that write global memory, and takes them out of the access. `apply`
// will get each item of the access on its own. If the log is full, this commits it instead.
void sim_write_log_add(SimAccess *access, SimApplyWrite apply);
