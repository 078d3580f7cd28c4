// Writes an *autograder*: the zip file from which Gradescope builds a container that grades one
// assignment.
#pragma once

#include "course/assignments/assignment.h"

// The zip holds the reference, so it is as secret as that is.
bool autograder_write(const Assignment *assignment, const char *path, Error *error);
