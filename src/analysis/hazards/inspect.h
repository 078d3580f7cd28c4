// Runs a launch in the simulator for its counts and its hazards. This is the way in to all the
// checks of a kernel. The caller owns the Inspection that results.
#pragma once

#include "analysis/counts/counters.h"
#include "analysis/hazards/finding.h"

// The -G form is checked too if the optimised one ran at most this many warp instructions.
#define INSPECT_DEBUG_BUDGET 2000000

typedef struct {
    SimLaunch launch;          // uses the optimised form; its observer also watches every run
    const SimKernel *debug;    // the -G form; may be NULL
    int64_t sample;            // about how many blocks to run; 0 for all
    bool checks;               // if not, the launch is only counted
    FindingLocation caller;    // the host's line that made the launch
    atomic_llong *blocks_done; // the progress of the present run; may be NULL
    bool samples_debug_form;   // if the launch is over the budget, check some -G blocks anyway
} InspectJob;

// The result of `inspect`. Its paths and names are borrowed from the modules and regions that the
// launch used.
typedef struct {
    Counts counts;
    Findings findings;
    bool used_debug_form; // the findings come from a run of the -G form
    SimFault fault;       // the fault that ended the optimised form's run, if any
    // Neither of these is a finding, but the first in one launch and the second in a later one are.
    // Each has line 0 if it did not happen.
    FindingLocation overflow; // where an infinity was made that is left in global memory
    FindingLocation nan;      // where one that the launch was given became a NaN that is left there
} Inspection;

// Runs the job, and leaves memory as the optimised form left it. The caller frees the result, after
// a failure too.
bool inspect(const InspectJob *job, Inspection *result, Error *error);
void inspection_free(Inspection *inspection);
