// Lists the files under one path that the lecturer named, and reads the sources and headers among
// them. An archive is listed as if it were a folder.
#pragma once

#include "base/embedded.h"
#include "base/memory.h"

#include <stdint.h>

enum { LISTING_MOST_CODE_BYTES = 16 << 20 }; // of one source or header

typedef struct {
    const char *path;    // such as "submissions.zip/ann/hw1.zip/hw1.cu"
    Embedded code;       // its bytes are NULL unless this is a source or a header
    const char *problem; // why this file, folder or archive could not be read whole; or NULL
} ListedFile;

// The owner frees `items`.
typedef ARRAY(ListedFile) Listing;

// Each listed path starts with `name`. The strings and the bytes are in the arena.
Listing listing_read(const char *path, const char *name, Arena *arena);

// Returns a hash of the code in a listing, whatever its paths are.
uint64_t listing_digest(const Listing *listing);

// Says whether a file is code, or may hold some that could not be read.
static inline bool listed_file_matters(const ListedFile *file) {
    return file->code.bytes || file->problem;
}
