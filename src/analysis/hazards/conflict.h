// Judges a *conflict*: two accesses of one element, at least one a write, of which neither happens
// before the other. It may be synchronisation, a harmless race or an error, and has a cause.
#pragma once

#include "analysis/hazards/finding.h"
#include "analysis/hazards/happens_before.h"
#include "analysis/hazards/roles.h"

typedef struct {
    const SimAccess *access; // the later in this run, which has not yet taken effect
    int lane;                // of `access`
    AccessEpoch earlier, now;
    bool is_contended;   // `access` writes, and conflicts with the element's last write as well
    bool is_first_value; // `earlier` is a store that only atomics have written over
    bool is_flag;        // something has been released through the element
    bool has_acquired;   // the later thread has acquired something through a flag
    bool holds_lock;     // the later thread holds a lock
    int last_barrier_line;
} Conflict;

// What a kernel's code says about a load and a write.
typedef struct {
    const SimOp *load, *write;
    bool is_only_compared; // the loaded value is used only in comparisons
    bool feeds_write;      // the written value is computed from the loaded one
    bool is_in_bare_loop;  // the write is in a loop that has no barrier
} PairFacts;

enum { JUDGE_CACHED_PAIRS = 16 };

// A judge remembers what it has learnt from the code. To make one, set `linked` and `roles`, and
// zero the rest.
typedef struct {
    const SimKernel *linked;
    const Roles *roles;
    bool knows_axes;
    unsigned thread_axes, block_axes; // a bit for each axis of threadIdx or blockIdx that is read
    PairFacts pairs[JUDGE_CACHED_PAIRS];
} ConflictJudge;

// Describes a conflict in `*finding`, or returns false if it is no race. A test before a plain
// store is given as a warning. That is right only if the launch stores just one value in that
// array, which the caller has to check.
bool conflict_judge(ConflictJudge *judge, const Conflict *conflict, Finding *finding);
