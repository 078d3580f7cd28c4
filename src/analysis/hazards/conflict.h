// Judges a conflict: two accesses of one element, at least one a write, of which neither happens
// before the other. It may be synchronisation, a harmless race or an error, and has a cause.
#pragma once

#include "analysis/hazards/finding.h"
#include "analysis/hazards/happens_before.h"
#include "analysis/hazards/roles.h"

typedef struct {
    const SimAccess *access; // the later in this run, which has not yet taken effect
    int lane;
    AccessEpoch earlier, now;
    bool
        is_contended; // it is a write, and the element's last write is not ordered before it either
    bool is_flag;     // something has been released through the element
    bool has_acquired, holds_lock; // the later thread
    int last_barrier_line;
} Conflict;

enum { JUDGE_KNOWN_PAIRS = 16 };

// What the code says about a load and a write.
typedef struct {
    const SimOp *load, *write;
    bool is_only_compared, feeds, is_in_bare_loop;
} AccessPair;

// To make one, set `linked` and `roles`, and zero the rest.
typedef struct {
    const SimKernel *linked;
    const Roles *roles;
    unsigned specials_read; // a bit for each PtxSpecial; 0 until the first conflict
    AccessPair known[JUDGE_KNOWN_PAIRS];
} Judge;

// Returns false if the conflict is no race. A test before a plain store is a warning only if the
// launch stores just one value in that array, which the caller has to check.
bool conflict_judge(Judge *judge, const Conflict *conflict, Finding *finding);
