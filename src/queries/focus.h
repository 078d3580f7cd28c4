// Studies of the block in focus, and of the reads of a whole launch.
#pragma once

#include "analysis/heat.h"
#include "analysis/trace.h"
#include "queries/instance.h"
#include "queries/scheduler.h"

enum { FOCUS_MOST_FIRSTS = 4 };

// A block's replay. Unlike other answers it changes, as the frames move through it.
typedef struct {
    SimInstance *instance;
    Replay *replay;
    Heat heat; // of the inputs, up to `heated_to`
    int heated_to;
    struct {
        unsigned does;
        Trace trace;
    } firsts[FOCUS_MOST_FIRSTS];
} Focus;

extern const QueryKind focus_query; // about a block

// The trace of the first statement that does all of `does`, or NULL. It is kept for later frames.
const Trace *focus_first(Focus *focus, unsigned does);

// Brings the heat to that tick.
void focus_heat_to(Focus *focus, int tick);

typedef struct {
    int buffer;
    int64_t index;
} Source;

// What went into one output.
typedef struct {
    bool is_written;
    int thread, line;
    uint64_t global_reads, shared_reads;
    ARRAY(Source) sources; // read from global memory, directly or through a copy in shared
} Provenance;

extern const QueryKind provenance_query; // about the thread whose cell the output is

// The heat of all of a launch's blocks. It has no maps if they are too many to run quickly.
typedef struct {
    SimInstance *instance;
    Heat heat;
} LaunchHeat;

extern const QueryKind heat_query;
