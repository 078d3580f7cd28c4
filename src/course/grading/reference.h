// Checks that an assignment's own solution is fit to mark others by.
#pragma once

#include "course/grading/class.h"

// Fails if the reference could not be run, fails a case, or gives nothing to compare with. The
// listener gets a note on each case that outputs of all zeros would pass.
bool reference_check(const ClassJob *job, const Trial *reference, Error *error);

// Gives the listener a note on each case that the starter passes, going by that one's trial. The
// reference must have passed its check.
void reference_note_starter(const ClassJob *job, const Trial *reference, const Trial *starter);
