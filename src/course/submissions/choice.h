// Decides which of a submission's sources to compile.
#pragma once

#include "course/assignments/assignment.h"

// The owner frees it, after a failure too.
typedef struct {
    ARRAY(int) sources; // indexes among the files, with a CUDA source first
    bool *is_used;      // for each file: it is one of those sources, or they include it
    Text doubt;         // names another source that may be the one that was meant; or empty
} SourceChoice;

// Fails if several sources are equally likely. It may rewrite #include lines, as includes.h says.
bool choice_make(SourceChoice *choice, Bundle *files, const Assignment *assignment, Error *error);
void choice_free(SourceChoice *choice);
