// Checks that an assignment's own solution is fit to mark others by.
#pragma once

#include "course/grading/job.h"

// Fails if the reference could not be run, fails a case, or gives nothing to compare with. The
// listener gets a note on each case that outputs of all zeros would pass.
bool reference_check(const ClassJob *job, const Trial *reference, Error *error);

static inline const Embedded *reference_source(const Assignment *assignment) {
    return bundle_find(&assignment->files, assignment->reference);
}

// Says whether an author is trying their assignment out, by grading its reference alone.
bool reference_is_being_tried(const ClassJob *job);

// Grades the starter, if there is one, and gives the listener a note on each case that it passes.
// The reference must have passed its check.
void reference_try_starter(const ClassJob *job, const Sandbox *sandbox, const Trial *reference);
