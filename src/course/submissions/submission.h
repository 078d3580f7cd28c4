// A student's files, made ready to compile.
#pragma once

#include "course/assignments/assignment.h"
#include "course/submissions/listing.h"

enum { SUBMISSION_MOST_BYTES = 16 << 20, SUBMISSION_MOST_FILES = 500 };

// The owner frees it, after a failure too.
typedef struct {
    Bundle files;  // its sources and headers, by their paths within the submission
    Words sources; // the names of those to compile, with a CUDA source first
    Text used;     // a list of those and of what they include, or else of all that was handed in

    // Why what is compiled may not be what the student meant, or empty. With a doubt, only full
    // marks can be trusted.
    Text doubt;
} Submission;

// Makes a submission of what a student handed in. If it is unclear what to compile, this fails with
// a sentence for the lecturer, and the work is not graded.
bool submission_make(Submission *submission, const Listing *handed_in, const Assignment *assignment,
                     Error *error);

// Makes a submission of the assignment's own reference or starter.
Submission submission_of_author(const Assignment *assignment, const Embedded *source);

// Says why the way that a submission was packed may have cost it marks, or returns empty text.
// `log` has the compiler's messages if it could not be built, and is otherwise empty.
Text submission_excuse(const Submission *submission, const char *log);

void submission_free(Submission *submission);
