// The marks for one submission, worked out from its trial and the reference's.
#pragma once

#include "course/grading/trial.h"

// A case gets all its points or none. No text here is NULL.
typedef struct {
    const char *failures; // a line for each; empty if it passed
    const char *cost;     // the counts that matter, beside the reference's
    const char *findings, *table;
    bool is_over_budget;
} CaseMark;

// Zero is not graded. The owner frees it.
typedef struct {
    bool is_graded;
    Text reason;     // why it is not graded, or why it could not be built
    const char *log; // what the compiler said
    ARRAY(CaseMark) cases;
    Arena arena;
} Marks;

Marks marks_give(const Assignment *assignment, const Trial *trial, const Trial *reference);
void marks_transfer(Transfer *transfer, Marks *marks);
void marks_free(Marks *marks);

static inline double marks_of_case(const Assignment *assignment, const Marks *marks, int index) {
    return *marks->cases.items[index].failures ? 0 : assignment->cases.items[index].points;
}

double marks_total(const Assignment *assignment, const Marks *marks);

// The index of the first case that failed, or -1.
int marks_first_failure(const Marks *marks);

// What a case's copies are compared with. The caller frees the copies.
Expected marks_expected(const Assignment *assignment, const Trial *reference, int index);
