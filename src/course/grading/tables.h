// Writes the marks of a whole class, for the lecturer. These files tell of the hidden cases too.
#pragma once

#include "course/grading/class.h"

// Writes a row for each submission, with its total, its points in each case and its first failure.
bool tables_write_csv(const char *path, const Assignment *assignment, const Class *class,
                      Error *error);

// Writes a test for each case of each submission, with all its failures.
bool tables_write_junit(const char *path, const Assignment *assignment, const Class *class,
                        Error *error);
