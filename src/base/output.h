// Writes a file whole or not at all: an earlier file of that name stays until the new one is
// complete.
#pragma once

#include "base/embedded.h"
#include "base/error.h"

#include <stdio.h>

// Fails now if the path could not be written later, so that long work is not wasted.
bool output_check(const char *path, Error *error);

// An OutputWriter fills the stream, and returns false if it could not.
typedef bool (*OutputWriter)(FILE *stream, const void *data);

// Makes the file at `path` from what `write` writes when it is given `data`.
bool output_write(const char *path, OutputWriter write, const void *data, Error *error);

// Makes the file at `path` from a file in memory.
bool output_write_file(const char *path, const Embedded *file, Error *error);

// Makes the folders that lead to a path, as far as it can. Only their owner may use them.
void output_make_folders(const char *path);

// This is a writer for output_write whose data is a string.
bool output_text(FILE *stream, const void *text);
