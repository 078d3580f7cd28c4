// A file that a web page holds is opened as a stream too, so that one function reads both kinds. At
// most one byte beyond the limit is read, so that even a file with no end is refused at once.
//
// In a web page the files are *sealed*: there is no disk, and only the copies that were *kept* when
// the page was written can be read.
#include "course/lessons/reading.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

// Returns NULL, with the cause in errno, if the file cannot be opened.
static FILE *open_file(const char *path, const NamedFiles *files) {
    if (!files_are_sealed(files))
        return fopen(path, "rb");

    const Embedded *kept = files_kept(files, path);
    errno = ENOENT;
    return kept ? fmemopen((void *)kept->bytes, embedded_size(kept), "rb") : NULL;
}

static LessonFile fail_to_read(const char *path, int cause, Error *error) {
    error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", path, strerror(cause));
    return (LessonFile){.is_missing = cause == ENOENT};
}

LessonFile lesson_read_file(const char *path, const NamedFiles *files, size_t most, Error *error) {
    FILE *stream = open_file(path, files);
    if (!stream)
        return fail_to_read(path, errno, error);

    char *bytes = memory_alloc(most + 1, 1);
    size_t size = fread(bytes, 1, most + 1, stream);
    int cause = ferror(stream) ? errno : 0;
    fclose(stream);
    if (!cause && size <= most)
        return (LessonFile){.bytes = bytes, .size = size};

    free(bytes);
    if (cause)
        return fail_to_read(path, cause, error);
    error_set(error, ERROR_OVER_LIMIT, "'%.300s' is too large for a lesson, limit %s", path,
              text_bytes(most).s);
    return (LessonFile){0};
}

LessonFile lesson_read_and_keep(const char *path, NamedFiles *files, size_t most, Error *error) {
    LessonFile file = lesson_read_file(path, files, most, error);
    if (file.bytes && !files_are_sealed(files))
        files_keep(files, path, file.bytes, file.size);
    return file;
}
