// Finds out which of a submission's files include which, and mends an #include whose file has been
// moved or renamed on its way to the grader.
#pragma once

#include "base/bundle.h"

// The file `from` includes the file `to`. Both are indexes in a bundle.
typedef struct {
    int from, to;
} Inclusion;

// The owner frees `items`.
typedef ARRAY(Inclusion) Inclusions;

// `provided` names the files that the assignment gives every submission.
Inclusions includes_resolve(Bundle *files, const char *const *provided, int provided_count);

// Sets the entry in `is_reached` of a file, and of all that it includes, directly or not.
void includes_mark_reached(const Inclusions *inclusions, int file, bool *is_reached);
