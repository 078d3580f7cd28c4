// Follows the *signals* of one block: its accesses of flags and locks, and its fences. They order
// its threads' accesses, and decide what its cache holds. The caller owns a Signals, sets the first
// group of its fields and zeroes the rest, and frees it with signals_free.
#pragma once

#include "analysis/hazards/roles.h"
#include "analysis/hazards/stale_reads.h"

typedef struct {
    const Roles *roles;
    HappensBefore *order;
    bool adds_fences;   // as if every atomic and volatile write had a fence before it
    bool follows_cache; // stale reads are looked for
    // By address, the reads that had ended when a word was published there. All blocks share the
    // table. It is NULL unless the kernel looks back.
    FlagTable *published;

    uint64_t *held_locks; // by thread: a lock's address, or 0; NULL unless the kernel polls
    BlockCache cache;
    VectorClock *ended_reads; // by block: the time before which its reads are known to have ended
    bool is_in_look_back;     // the block has published a word, or taken one
} Signals;

// Starts on another block.
void signals_begin(Signals *signals);
void signals_free(Signals *signals);

// Follows some lanes of an access of what may be a flag or a lock. `role` is the operation's.
void signals_note_access(Signals *signals, const SimAccess *access, SimLanes lanes, int role);
void signals_note_fence(Signals *signals, const SimWarp *warp, const SimOp *op, SimLanes lanes);

static inline bool signals_holds_lock(const Signals *signals, int thread) {
    return signals->held_locks && signals->held_locks[thread];
}

// Whether the block has learnt, by looking back, that another block's read has ended.
static inline bool signals_has_read_ended(const Signals *signals, AccessEpoch read) {
    return read.time < vector_clock_at(signals->ended_reads, read.block);
}
