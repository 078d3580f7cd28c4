// The harness of an assignment: the main function that calls a lone kernel. A lecturer may write
// one, or have it generated from the assignment's arrays and launches.
#pragma once

#include "course/assignments/assignment.h"

// Reads a declaration such as "float a[n] = random(0, 9)", and splits it in place.
bool harness_read_array(char *text, HarnessArray *array, Error *error);

// Checks that a harness can be generated. After a failure `*line` is that of the case at fault.
bool harness_check(const Assignment *assignment, int *line, Error *error);

// Returns NULL if submissions are whole programs. The caller frees it.
char *harness_source(const Assignment *assignment);
