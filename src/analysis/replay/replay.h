// Runs one block of a launch alone and in lockstep, and can move it to any tick. The pointers that
// are returned for a Replay stay valid until it is closed; the caller frees none of them.
#pragma once

#include "analysis/replay/lockstep.h"
#include "analysis/replay/origins.h"
#include "analysis/replay/outline.h"
#include "analysis/shared_arrays.h"

// A run is cut short at the first of these limits.
enum {
    REPLAY_MOST_TICKS = 30000000,
    REPLAY_MOST_STATEMENTS = 500000,
    REPLAY_MOST_WRITES = 4000000,
};

typedef struct Replay Replay;

// Runs the block once, to its end or a limit, and returns a replay that the caller closes, or NULL
// on an error. The launch's parameters and memory must outlive the replay, and nothing else may use
// that memory. The launch's observer sees each access of this first run.
Replay *replay_open(const SimLaunch *launch, int64_t block, WarpOrder order, Error *error);
void replay_close(Replay *replay);

const Outline *replay_outline(const Replay *replay);

// These return the block and its shared origins, as the last seek or watch left them.
const SimBlock *replay_block(const Replay *replay);
const SharedOrigins *replay_origins(const Replay *replay);

// Moves the block to its state just before `tick`.
void replay_seek(Replay *replay, int tick);

// Hooks for replay_watch; any of them may be NULL. `tick` is called before the accesses of its
// tick, and `access` after the shared origins have been updated for that access.
typedef struct {
    void *self;
    void (*tick)(void *self, int number, const LockstepTick *tick);
    void (*access)(void *self, const SimAccess *access);
    void (*bad_access)(void *self, const SimFault *fault);
} ReplayWatcher;

// Runs a range of ticks while calling the watcher, and leaves the block at the end of the range.
void replay_watch(Replay *replay, Ticks ticks, ReplayWatcher watcher);

// Returns the block's shared arrays, with their regions' `bytes` pointing into the block.
const SharedArrays *replay_shared(const Replay *replay);

// Returns the array in global memory that the shared array with some index is a tile of. NULL if
// the shared array holds no copies, or is ever given a computed value.
const SimRegion *replay_source_of(const Replay *replay, int shared);

// Whether the block ever writes the byte of global memory at the host pointer `bytes`. If so, gives
// the tick and thread of its last write there.
bool replay_writer_of(const Replay *replay, const void *bytes, int *tick, int *thread);

// Whether a thread never accesses global memory, and whether it ever writes there.
bool replay_is_idle(const Replay *replay, int thread);
bool replay_has_output(const Replay *replay, int thread);

// Returns a host pointer to where the block's `index`-th global write went, and gives its width.
// Returns NULL if the block has not made that many writes by the current tick.
const uint8_t *replay_write(const Replay *replay, int index, int *width);
