// The observer of the race search, which checks the accesses of one run. races.h decides how many
// runs there are, and owns the RaceSearch that their checkers share.
#pragma once

#include "analysis/hazards/finding.h"
#include "analysis/hazards/roles.h"
#include "analysis/hazards/shadow.h"

typedef struct {
    const SimKernel *linked;
    const Roles *roles;
    Shadows shadows;
    FlagTable device_flags; // what has been released to other blocks
    FlagTable published;    // the reads that look-backs have shown to be over
    Findings findings;      // of the latest run

    bool is_in_order; // the blocks run one after another, on one core
    bool adds_fences; // the run acts as if every atomic and volatile write had a fence before it
    // The run takes no plain store for the setting of a flag. That is far quicker, and can only
    // find too many races.
    bool ignores_plain_flags;

    // On several cores, a checker sets both of these if two blocks use the same granule.
    atomic_bool abandon, needs_order;
} RaceSearch;

// Returns an observer that adds the races of a run to the search's findings.
SimObserver race_checker_observer(RaceSearch *search);
