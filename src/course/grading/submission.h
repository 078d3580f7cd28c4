// A student's files, read into memory, and the name under which they are graded.
#pragma once

#include "course/assignments/assignment.h"

enum { SUBMISSION_MOST_BYTES = 16 << 20, SUBMISSION_MOST_FILES = 500 };

// The owner frees it, after a failure too.
typedef struct {
    Archive files;
    Words sources; // those to compile, with a CUDA source first
    Text refusal;  // why it gets no marks without being compiled, or empty
} Submission;

// Reads a file, or the sources and headers under a folder. Links in a folder are not followed.
bool submission_read(Submission *submission, const char *path, const Assignment *assignment,
                     Error *error);
Submission submission_of_reference(const Assignment *assignment);
void submission_free(Submission *submission);

// Gives each path a name that differs from the others', and that a folder may have.
Words submission_names(const Words *paths, Arena *arena);
