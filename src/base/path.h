// A file's path, held by value.
#pragma once

#include <limits.h>

typedef struct {
    char s[PATH_MAX];
} Path;

__attribute__((format(printf, 1, 2))) Path path_format(const char *format, ...);

// The part of a path after its last slash.
const char *path_name(const char *path);
