// The marks for one submission. They are worked out from its *trial*, which tells what it did on
// each case, and from the reference's trial.
#pragma once

#include "course/grading/trial.h"

// A case gets all its points or none. No text here is NULL.
typedef struct {
    const char *failures;         // a line for each; empty if it passed
    const char *cost;             // the counts that matter, beside the reference's
    const char *findings, *table; // as `check` prints them
    const char *hint;             // the assignment's advice on these failures, or empty
    bool is_over_budget;          // a count breaks one of the case's limits
} CaseMark;

// It is "not graded" when zeroed. It owns its strings, and its owner frees it.
typedef struct {
    bool is_graded;
    Text reason;     // why it is not graded, or why it could not be built; otherwise empty
    const char *log; // the compiler's messages
    ARRAY(CaseMark) cases;
    Arena arena;
} Marks;

// The reference is not looked at if the trial has a fault or a refusal.
Marks marks_give(const Assignment *assignment, const Trial *trial, const Trial *reference);

// Packs or unpacks marks. Those that are unpacked do not point into the packet.
void marks_transfer(Transfer *transfer, Marks *marks);

void marks_free(Marks *marks);

static inline bool marks_case_passed(const CaseMark *mark) {
    return !*mark->failures;
}

// These return the points that were earned in one case, and in all of them.
double marks_of_case(const Assignment *assignment, const Marks *marks, int index);
double marks_total(const Assignment *assignment, const Marks *marks);

// Returns the index of the first case that failed, or -1.
int marks_first_failure(const Marks *marks);

// Returns what a case's copies to the host are compared with. The caller frees the copies.
Expected marks_expected(const Assignment *assignment, const Trial *reference, int index);
