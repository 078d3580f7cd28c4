// Names with a number in them: "frame-%03d.png".
#pragma once

#include <stdbool.h>

bool names_are_numbered(const char *pattern);

// The caller frees it.
char *names_fill(const char *pattern, int number);
