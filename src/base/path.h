// A file's path, held by value, so that nothing is freed.
#pragma once

#include <limits.h>

typedef struct {
    char s[PATH_MAX];
} Path;

// Makes a path as printf would print it.
__attribute__((format(printf, 1, 2))) Path path_format(const char *format, ...);

// Returns the part of a path after its last slash.
const char *path_name(const char *path);
