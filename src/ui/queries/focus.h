// Queries about the block in focus, and about the reads of a whole launch.
#pragma once

#include "analysis/counts/heat.h"
#include "analysis/replay/trace.h"
#include "device/instance.h"
#include "ui/queries/scheduler.h"

enum { FOCUS_MOST_FIRSTS = 4 };

// The replay of one block. Unlike other answers it is mutable: frames move it from step to step.
typedef struct {
    SimInstance *instance;
    Replay *replay;
    Heat heat; // how often each input element has been read, up to tick `heated_to`
    int heated_to;
    struct {
        unsigned does;
        Trace trace;
    } firsts[FOCUS_MOST_FIRSTS];
} Focus;

extern const QueryKind focus_query; // the key has the block, and a WarpOrder as its first number

// Returns the trace of the first statement that has all the DOES_ flags in `does`, or NULL. The
// Focus caches the trace for later frames.
const Trace *focus_first(Focus *focus, unsigned does);

// Updates the heat maps, forwards or backwards, to count the reads made before `tick`.
void focus_heat_to(Focus *focus, int tick);

// Read counts for all the blocks of a launch. There are no heat maps if the launch has too many
// blocks to run quickly.
typedef struct {
    SimInstance *instance;
    Heat heat;
} LaunchHeat;

extern const QueryKind heat_query;
