// Something wrong with a launch, and the words for it.
#pragma once

#include "analysis/element.h"
#include "sim/fault.h"

// In the order in which they are listed: causes before their effects.
typedef enum {
    FINDING_INVALID_CALL,
    FINDING_INVALID_LAUNCH,
    FINDING_OUT_OF_BOUNDS,
    FINDING_MISALIGNED,
    FINDING_SHARED_RACE,
    FINDING_GLOBAL_RACE,
    FINDING_UNINITIALIZED_READ,
    FINDING_DIVERGENT_BARRIER,
    FINDING_DEADLOCK,
    FINDING_FAILED_ASSERT,
    FINDING_WRONG_RESULT,
} FindingKind;

typedef enum {
    CAUSE_PLAIN,
    CAUSE_UNWRITTEN, // a wrong result that no thread wrote
    // The rest are only warnings.
    CAUSE_SAME_VALUE,
    CAUSE_LOCKSTEP,
    CAUSE_EXITED, // threads that never came to a barrier
} FindingCause;

// A thread at a line. Line 0 is nobody.
typedef struct {
    const char *path;
    int line;
    int64_t block;
    int thread;
    SimAccessKind access;
} Party;

typedef struct {
    FindingKind kind;
    FindingCause cause;
    Party party, other; // of a race, `party` is the later in the program
    int barriers;       // how many its block had passed
    Element element;
    uint64_t got, wanted; // of a wrong result
    uint64_t count;
    const char *words; // for a fault of the host's code, what is wrong; may be NULL
} Finding;

// Zero is empty. Its owner frees `items`.
typedef ARRAY(Finding) Findings;

// Repeats are one entry, which tells of the first in the lowest block. Returns that entry.
Finding *findings_add(Findings *findings, const Finding *finding);

// Errors first, then by kind and line.
void findings_sort(Findings *findings);

static inline bool finding_is_error(const Finding *finding) {
    return finding->cause < CAUSE_SAME_VALUE;
}

static inline bool finding_is_race(const Finding *finding) {
    return finding->kind == FINDING_SHARED_RACE || finding->kind == FINDING_GLOBAL_RACE;
}

static inline bool finding_is_the_hosts(const Finding *finding) {
    return finding->kind <= FINDING_INVALID_LAUNCH;
}

// Whether two would be one entry.
bool finding_repeats(const Finding *a, const Finding *b);

// What a bad access, a deadlock or a failed assert is as a finding.
Finding finding_of_fault(const SimFault *fault, const SimKernel *linked);

bool findings_have_error(const Findings *findings);

const char *finding_kind_name(FindingKind kind);

// What happened, and what to do about it, in a launch of that shape.
Text finding_account(const Finding *finding, Dim3 grid, Dim3 block);
Text finding_advice(const Finding *finding);

// "x=3 y=1", with as many sides as `size` has.
Text finding_index(int64_t number, Dim3 size);
