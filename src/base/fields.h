// Reads the lines of a lesson or an assignment, however an editor has saved them. A line is a
// "# Title", a "name: value" field, a "//" comment, or more words for the field above it.
#pragma once

#include "base/error.h"

#include <stddef.h>

// `line` has single spaces between its words and none at its ends. The reader may change it.
typedef bool (*LineReader)(void *self, char *line, bool is_indented);

// Calls `read` for each line that is no comment, until it fails. `*number` counts the lines from 1.
bool fields_read_lines(const char *bytes, size_t size, LineReader read, void *self, int *number,
                       Error *error);

// If the line is a field, returns its value and sets the length of its name. Otherwise NULL.
const char *fields_value(const char *line, int *name_length);
