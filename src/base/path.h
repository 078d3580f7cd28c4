// A file's path, held by value, so that nothing is freed.
#pragma once

#include <limits.h>
#include <stdbool.h>

typedef struct {
    char s[PATH_MAX];
} Path;

// Makes a path as printf would print it.
__attribute__((format(printf, 1, 2))) Path path_format(const char *format, ...);

// Returns the part of a path after its last slash.
const char *path_name(const char *path);

// Returns the folder of a file's path, or "." if it names none. Only the root ends with a slash.
Path path_folder(const char *path);

// Returns a path without the last dot of its name and what follows. A leading dot does not count.
Path path_without_ending(const char *path);

// Says whether a path ends with one of some endings, such as ".zip .tar.gz", in upper or lower
// case.
bool path_has_ending(const char *path, const char *endings);

// Returns how many slashes a path has.
int path_depth(const char *path);
