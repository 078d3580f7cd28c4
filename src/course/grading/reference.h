// Checks that an assignment's own solution is fit to mark others by.
#pragma once

#include "course/grading/class.h"

// Fails if the reference could not be run, fails a case, or gives nothing to compare with.
bool reference_check(const ClassJob *job, const Trial *reference, Error *error);
