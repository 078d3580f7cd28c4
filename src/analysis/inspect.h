// Runs a launch in the simulator for its counts and its hazards.
#pragma once

#include "analysis/counters.h"
#include "analysis/finding.h"

// The -G form is checked too if the optimised one ran at most this many warp instructions.
#define INSPECT_DEBUG_BUDGET 2000000

typedef struct {
    SimLaunch launch;       // with the optimised form; its observer watches every run too
    const SimKernel *debug; // may be NULL
    int64_t sample;         // about how many blocks to run; 0 for all
    bool checks;
    Party caller;              // the line that launched it
    atomic_llong *blocks_done; // may be NULL
    bool samples_debug_form;   // if the launch is over the budget, for some of its blocks
} InspectJob;

// Its paths and names are the programs' own.
typedef struct {
    Counts counts;
    Findings findings;
    bool used_debug_form; // for the findings
    SimFault fault;       // that ended the optimised form
} Inspection;

// Leaves memory as the optimised form left it. The caller frees the result, after a failure too.
bool inspect(const InspectJob *job, Inspection *result, Error *error);
void inspection_free(Inspection *inspection);
