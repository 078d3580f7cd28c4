// The marks of everyone who has been graded into one folder, in this run or an earlier one. The
// lecturer's tables are all made from it.
#pragma once

#include "course/grading/marks.h"
#include "course/submissions/roster.h"

#include <jansson.h>

// What a submission earned in one case. The case is described, since the assignment may change.
typedef struct {
    const char *title;
    double points;
    const char *failures; // a line for each; empty if it passed
} GradedCase;

// One submission. No string is NULL.
typedef struct {
    Identity who;
    const char *files; // the list of those that were compiled
    uint64_t files_digest;
    uint64_t assignment_digest; // of the assignment as it was then; 0 if that is not known
    bool is_graded;
    double points, out_of;
    const char *note; // why it has no mark, or its first failure
    ARRAY(GradedCase) cases;
    ARRAY(uint64_t) replaced; // a digest of each of this student's earlier downloads
} GradeRow;

// It is empty when zeroed. It owns the rows' strings, and its owner frees it.
typedef struct {
    ARRAY(GradeRow) rows;
    Arena arena;
} Gradebook;

// Returns a copy of a string, mended into UTF-8, that lasts as long as the gradebook.
const char *gradebook_keep(Gradebook *book, const char *text);

// Completes a row from a submission's marks, and puts it in place of any row of the same name.
void gradebook_enter(Gradebook *book, GradeRow row, const Assignment *assignment,
                     const Marks *marks);

// Returns a student's row if it is from a download that has replaced this work of theirs. Otherwise
// it returns NULL.
const GradeRow *gradebook_newer_row(const Gradebook *book, const Student *student);

// Says whether a row was marked by the assignment as it was before some change.
static inline bool grade_row_is_stale(const GradeRow *row, uint64_t assignment_digest) {
    return row->is_graded && row->assignment_digest && row->assignment_digest != assignment_digest;
}

// These write the rows as a JSON array, which the caller owns, and read them from one.
json_t *gradebook_to_json(const Gradebook *book);
bool gradebook_from_json(Gradebook *book, const json_t *rows);

void gradebook_free(Gradebook *book);
