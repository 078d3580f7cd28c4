// A finding is something wrong with a launch; this file collects findings and describes them. A
// Finding borrows its strings, and text is returned by value.
#pragma once

#include "analysis/element.h"
#include "sim/fault.h"

// The kinds are in the order in which findings are listed: causes before their effects.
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

// A thread that takes part in a finding, and its source line. Line 0 means that there is no such
// thread.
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
    Party party, other; // in a race within a block, `party` is the later in source order
    int barriers;       // how many barriers the block had passed
    Element element;
    uint64_t got, wanted; // of a wrong result
    uint64_t count;
    const char *words; // describes an error in the host's code; may be NULL
} Finding;

// A list of findings, which is empty when zeroed. Its owner frees `items`.
typedef ARRAY(Finding) Findings;

// Adds a finding, and returns its entry in the list. Repeats share one entry, which counts them and
// describes the first occurrence in the lowest block.
Finding *findings_add(Findings *findings, const Finding *finding);

// Sorts errors before warnings, and then by kind and line.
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

// Whether findings_add would merge two findings into one entry.
bool finding_repeats(const Finding *a, const Finding *b);

// Converts a fault to a finding. The fault is a bad access, a deadlock, a trap or a failed assert.
Finding finding_of_fault(const SimFault *fault, const SimKernel *linked);

bool findings_have_error(const Findings *findings);

const char *finding_kind_name(FindingKind kind);

// These return a sentence on what happened, in a launch of the given shape, and one on how to fix
// it.
Text finding_account(const Finding *finding, Dim3 grid, Dim3 block);
Text finding_advice(const Finding *finding);

// Formats the number of a thread or block as "x=3 y=1", with as many dimensions as `size` has.
Text finding_index(int64_t number, Dim3 size);
