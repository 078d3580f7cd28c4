// The names of numbered files. A *pattern* is a path with a place for a number in its last part,
// written as for printf: "frame-%03d.png".
#pragma once

#include <stdbool.h>

// Whether a path is a pattern.
bool names_are_numbered(const char *path);

// Returns a pattern with the number in its place. The caller frees the result.
char *names_fill(const char *pattern, int number);
