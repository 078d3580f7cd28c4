// Finds *stale reads*: plain reads of what another block has handed over by a flag, which a GPU may
// serve from an old line of its L1 cache. The caller owns a BlockCache, which starts as zero, and
// frees it with stale_reads_free.
#pragma once

#include "analysis/hazards/finding.h"
#include "analysis/hazards/happens_before.h"

// What one block knows of the other blocks' accesses, and what its L1 cache may hold.
typedef struct {
    VectorClock *acquired;   // all that its threads have acquired through flags
    VectorClock *by_atomics; // the part of that which came through atomics, and not loads
    VectorClock *fenced;     // the part that a thread had acquired when it ran a fence
    FlagTable sectors;       // by sector read since the last fence: `acquired`, at its first read
    int flag_line;           // of source, where the block last acquired something new
} BlockCache;

// Starts on another block.
void stale_reads_begin(BlockCache *cache);
void stale_reads_free(BlockCache *cache);

// Notes that an operation has read a flag, through which other blocks have `released` accesses.
void stale_reads_note_flag(BlockCache *cache, const SimOp *op, VectorClock *released);

// Notes a fence, or an access that acquires, whose scope is wider than the block. `acquired` is the
// clock of its thread.
void stale_reads_note_fence(BlockCache *cache, VectorClock *acquired);

// Notes the sectors that some lanes of an access bring into the cache, if it is one that does.
void stale_reads_note_sectors(BlockCache *cache, const SimAccess *access, SimLanes lanes);

// Adds a finding if a lane's read may miss `write`, which another block made and a flag has ordered
// before it.
void stale_reads_check(const BlockCache *cache, const SimAccess *access, int lane,
                       AccessEpoch write, Findings *findings);
