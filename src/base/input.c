#include "base/input.h"

#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

char *input_read(const char *path, size_t *size) {
    struct stat about;
    if (stat(path, &about) != 0)
        return NULL;
    errno = S_ISDIR(about.st_mode) ? EISDIR : EINVAL;
    FILE *file = S_ISREG(about.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    char *bytes = memory_alloc((size_t)about.st_size + 1, 1);
    size_t count = fread(bytes, 1, (size_t)about.st_size, file);
    fclose(file);
    if (size)
        *size = count;
    return bytes;
}
