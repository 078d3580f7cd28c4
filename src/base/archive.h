// An archive: files held in memory by name. An HTML page carries one in place of a file system. The
// archive owns copies of the files that are added to it.
#pragma once

#include "base/embedded.h"
#include "base/transfer.h"

// An archive is empty when zeroed. Its owner calls archive_free.
typedef struct {
    ARRAY(Embedded) files;
    Arena arena;
} Archive;

// Adds a copy of the bytes, in place of any file of that name.
void archive_add(Archive *archive, const char *name, const void *bytes, size_t size);
void archive_add_text(Archive *archive, const char *name, const char *text);

// Returns NULL if there is no such file. The address lasts until the next file is added.
const Embedded *archive_find(const Archive *archive, const char *name);

// Packs an archive into a packet, or unpacks one. The files of an unpacked archive point into the
// packet, which must outlive it.
void archive_transfer(Transfer *transfer, Archive *archive);

void archive_free(Archive *archive);
