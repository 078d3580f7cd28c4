// Only regular files are read, since a pipe or a device has no size and may never end. A change is
// noticed from what stat says of a file, which is cheap enough to ask several times a second.
#include "base/input.h"

#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

char *input_read(const char *path, size_t *size) {
    struct stat about;
    if (stat(path, &about) != 0)
        return NULL;
    if (!S_ISREG(about.st_mode)) {
        errno = S_ISDIR(about.st_mode) ? EISDIR : EINVAL;
        return NULL;
    }
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;

    char *bytes = memory_alloc((size_t)about.st_size + 1, 1);
    size_t count = fread(bytes, 1, (size_t)about.st_size, file);
    fclose(file);
    if (size)
        *size = count;
    return bytes;
}

// Reads up to `most` bytes from the start of a file that is already open. If fstat fails, the size
// stays 0 and nothing is read.
Packet input_read_open(int file, size_t most) {
    struct stat about = {0};
    fstat(file, &about);
    size_t size = MIN((size_t)about.st_size, most);
    Packet packet = {.bytes = memory_alloc(size + 1, 1), .capacity = size + 1};

    while (packet.size < size) {
        size_t done = packet.size;
        ssize_t count = pread(file, packet.bytes + done, size - done, (off_t)done);
        if (count <= 0)
            break;
        packet.size += (size_t)count;
    }
    return packet;
}

// Returns a hash of the files' times and sizes, which changes when any of them is written.
uint64_t input_stamp(const Words *paths) {
    uint64_t stamp = 0;
    for (int i = 0; i < paths->count; i++) {
        struct stat about = {0}; // a missing file counts as all zeros
        stat(paths->items[i], &about);
        const int64_t facts[] = {about.st_mtim.tv_sec, about.st_mtim.tv_nsec, about.st_size};
        stamp = XXH3_64bits_withSeed(facts, sizeof facts, stamp);
    }
    return stamp;
}
