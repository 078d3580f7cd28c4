// A Path has room for the longest path that the system accepts. So unlike a Text, it needs no mark
// to show that it was cut.
#include "base/path.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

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

Path path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return path_format(".");
    return slash == path ? path_format("/") : path_format("%.*s", (int)(slash - path), path);
}

Path path_without_ending(const char *path) {
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? path_format("%.*s", (int)(dot - path), path)
                             : path_format("%s", path);
}

bool path_has_ending(const char *path, const char *endings) {
    size_t path_length = strlen(path);
    for (const char *ending = endings; *ending;) {
        size_t length = strcspn(ending, " ");
        if (length <= path_length && strncasecmp(path + path_length - length, ending, length) == 0)
            return true;
        ending += length + strspn(ending + length, " ");
    }
    return false;
}

int path_depth(const char *path) {
    int slashes = 0;
    for (const char *c = path; *c; c++)
        slashes += *c == '/';
    return slashes;
}
