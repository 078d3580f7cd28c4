// A student's files, read into memory, and the name under which they are graded.
#pragma once

#include "course/assignments/assignment.h"

enum { SUBMISSION_MOST_BYTES = 16 << 20, SUBMISSION_MOST_FILES = 500 };

// The owner frees it, after a failure too.
typedef struct {
    Bundle files;  // its sources and headers, by their paths within the submission
    Words sources; // the names of those to compile, with a CUDA source first
    Text refusal;  // why it gets no points without even being compiled, or empty
} Submission;

// Reads a file, or the sources and headers under a folder. Links in a folder are not followed.
bool submission_read(Submission *submission, const char *path, const Assignment *assignment,
                     Error *error);

// Makes a submission of the assignment's own solution.
Submission submission_of_reference(const Assignment *assignment);

void submission_free(Submission *submission);

// Gives each path a name that differs from the others', and that a folder of results may have. The
// strings are in the arena, and the caller frees the list.
Words submission_names(const Words *paths, Arena *arena);
