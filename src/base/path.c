// A Path has room for the longest path that the system accepts. So unlike a Text, it needs no mark
// to show that it was cut.
#include "base/path.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Path path_format(const char *format, ...) {
    Path path;
    va_list args;
    va_start(args, format);
    vsnprintf(path.s, sizeof path.s, format, args);
    va_end(args);
    return path;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
