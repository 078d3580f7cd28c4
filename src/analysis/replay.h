// One block of a launch, run alone and in lockstep, which can be put at any tick. Going back is a
// snapshot and a replay, with global memory's writes undone.
#pragma once

#include "analysis/lockstep.h"
#include "analysis/origins.h"
#include "analysis/outline.h"

enum {
    REPLAY_MOST_TICKS = 30000000,
    REPLAY_MOST_STATEMENTS = 500000,
    REPLAY_MOST_WRITES = 4000000
};

typedef struct Replay Replay;

// Runs the block once, to its end or a limit. The launch's parameters and memory must outlive the
// replay, which has that memory to itself. Its observer sees each access of this first run.
// The caller closes it.
Replay *replay_open(const SimLaunch *launch, int64_t block, Error *error);
void replay_close(Replay *replay);

const Outline *replay_outline(const Replay *replay);

// These are as they stand after the last seek or watch.
const SimBlock *replay_block(const Replay *replay);
const SharedOrigins *replay_origins(const Replay *replay);

// Puts the block just before that tick.
void replay_seek(Replay *replay, int tick);

// Any hook may be NULL. `turn` comes before the accesses of its tick, and `access` after the ledger
// has noted it.
typedef struct {
    void *self;
    void (*turn)(void *self, int tick, const Turn *turn);
    void (*access)(void *self, const SimAccess *access);
    void (*bad_access)(void *self, const SimFault *fault);
} ReplayWatcher;

// Runs through some ticks, and stays at their end.
void replay_watch(Replay *replay, Ticks ticks, ReplayWatcher watcher);

// The array in global memory that a shared one is first copied from, or NULL.
const SimRegion *replay_source_of(const Replay *replay, const SimRegion *shared);

// Whether the block writes to global memory, and if so the tick and thread of its last write there.
bool replay_writer_of(const Replay *replay, const void *bytes, int *tick, int *thread);

// Whether a thread never touches global memory.
bool replay_is_idle(const Replay *replay, int thread);

// Where each global write so far went, in order; NULL after the last.
const uint8_t *replay_write(const Replay *replay, int index, int *width);
