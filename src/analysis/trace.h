// What happened during some ticks of a replay.
#pragma once

#include "analysis/finding.h"
#include "analysis/replay.h"
#include "analysis/request.h"
#include "analysis/variables.h"

// One thread's access to one element of global or shared memory.
typedef struct {
    const SimOp *op;
    const SimRegion *region; // NULL for a bad address that is near no array
    int64_t offset;
    uint64_t value; // read or written; of an atomic, what was there before
    Origin origin;  // of a store to shared memory
    int tick;
    int16_t thread;
    bool is_bad, is_unset; // out of bounds; a read of shared memory that nothing had written
    bool follows;          // the element before it, in one wide access
    bool is_copied;        // a load of the chosen thread's, which a later touch stores
} Touch;

typedef struct {
    PtxPlace place;
    bool does_work; // more than counting and jumping
} TracedLine;

enum { TRACE_MOST_TOUCHES = 400000 }; // after these, only the chosen thread's

// Zero is empty.
typedef struct {
    ARRAY(Touch) touches;
    ARRAY(TracedLine) lines;
    SimLanes ran[SIM_MOST_BLOCK_THREADS / WARP_SIZE];
    Turn last;
    int thread;
    Variables before, after; // that thread's
    int live_before, tick;
    const Replay *replay;
} Trace;

// Leaves the replay at the ticks' end.
void trace_record(Trace *trace, Replay *replay, Ticks ticks, int thread);
void trace_free(Trace *trace);

// How many threads ran at all.
int trace_threads(const Trace *trace);

static inline Element touch_element(const Touch *touch) {
    return element_at(touch->region ? touch->region : &(SimRegion){0}, touch->offset,
                      touch->op->width);
}

// The request that a good touch is part of.
WarpRequest trace_request(const Trace *trace, const Touch *touch);

// The tick at which one of a finding's parties does its part, or as near as can be found.
int trace_locate(Replay *replay, const Finding *finding, const Party *party);

typedef struct {
    int live, waiting; // at a barrier
} ThreadTally;

ThreadTally trace_tally_threads(const SimBlock *block);
