// Reads a lesson's file, or a picture that it names, from the disk or from the files that a web
// page holds. This header is for the folder's own use.
#pragma once

#include "ui/options/files.h"

// The caller frees `bytes`.
typedef struct {
    char *bytes; // with a zero byte after them; NULL if the file could not be read
    size_t size;
    bool is_missing; // it could not be read because there is no such file
} LessonFile;

// Reads a file whole. One of more than `most` bytes is an error.
LessonFile lesson_read_file(const char *path, const NamedFiles *files, size_t most, Error *error);

// Does the same, and also keeps a copy for any web page that is written later.
LessonFile lesson_read_and_keep(const char *path, NamedFiles *files, size_t most, Error *error);
