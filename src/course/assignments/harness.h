// The harness of an assignment: the main function that calls a lone kernel. A lecturer may write
// one, or have it generated from the assignment's arrays and launches.
#pragma once

#include "course/assignments/assignment.h"

// This ends a message on a mistake that a line with # which was meant as a comment may have caused.
#define CASE_RULE "as any line that starts with # does; a comment starts with //"

// Reads a declaration such as "float a[n] = random(0, 9)". It splits the text in place, and the
// array points into that. The array keeps its `is_output`, and also its `fill` if the text has
// none.
bool harness_read_array(char *text, HarnessArray *array, Error *error);

// Checks that a harness can be generated. If a case is at fault, `*line` is set to that case's.
bool harness_check(const Assignment *assignment, int *line, Error *error);

// Returns the harness's source, as a BuildJob takes it, or NULL if submissions are whole programs.
// The caller frees it.
char *harness_source(const Assignment *assignment);
