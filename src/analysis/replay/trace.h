// Records what happened during some ticks of a replay. The caller owns the Trace, and frees it with
// trace_free.
#pragma once

#include "analysis/counts/request.h"
#include "analysis/hazards/finding.h"
#include "analysis/replay/replay.h"
#include "analysis/variables.h"

// One thread's access to one element of global, constant or shared memory.
typedef struct {
    const SimOp *op;
    const SimRegion
        *region; // in shared memory, one of replay_shared's; NULL for a bad address near no array
    int64_t offset;
    uint64_t value; // the value read or written; for an atomic, the old value
    Origin origin;  // for a store to shared memory, where the value came from
    int tick;
    int16_t thread;
    bool is_bad, is_unset; // out of bounds; a read of shared memory that nothing had written
    bool follows;          // not the first element of its wide access
    bool is_copied;        // a load by the chosen thread, whose value a later touch stores
} TracedAccess;

typedef struct {
    PtxPlace place;
    SimLanes ran[SIM_MOST_BLOCK_THREADS / WARP_SIZE];
    bool does_work; // accesses memory or does flops, rather than only counting and jumping
} TracedLine;

enum { TRACE_MOST_ACCESSES = 400000 }; // beyond this, only the chosen thread's are kept

// A zeroed Trace is empty, and ready for trace_record.
typedef struct {
    ARRAY(TracedAccess) accesses;
    ARRAY(TracedLine) lines;
    SimLanes ran[SIM_MOST_BLOCK_THREADS / WARP_SIZE];
    LockstepTick last;
    int thread;
    Variables before, after; // the chosen thread's variables
    int live_before, tick;
    const Replay *replay;
} Trace;

// Replaces the trace with that of `ticks`, with `thread` as the chosen thread. Leaves the replay at
// the end of those ticks.
void trace_record(Trace *trace, Replay *replay, Ticks ticks, int thread);
void trace_free(Trace *trace);

// Returns how many threads accessed memory in the trace, or if none did, how many ran its last
// line.
int trace_threads(const Trace *trace);

// Turns a place in a shared variable into a place in the array that is shown for it, if there is
// one.
void trace_find_shared(const Replay *replay, const char *variable, const SimRegion **region,
                       int64_t *offset);

static inline Element traced_element(const TracedAccess *touch) {
    return element_at(touch->region ? touch->region : &(SimRegion){0}, touch->offset,
                      touch->op->width);
}

// Returns the warp's request that a touch is part of. The touch must not be a bad access.
WarpRequest trace_request(const Trace *trace, const TracedAccess *touch);

// Returns the tick at which a party to a finding makes its access or reaches its line, or the
// nearest tick that can be found.
int trace_locate(Replay *replay, const Finding *finding, const FindingLocation *location);

typedef struct {
    int live, waiting; // threads that have not exited, and those of them at a barrier
} ThreadTally;

ThreadTally trace_tally_threads(const SimBlock *block);
