// Files held in memory by name, as a page holds them.
#pragma once

#include "base/embedded.h"
#include "base/transfer.h"

// Zero is empty, and its owner frees it.
typedef struct {
    ARRAY(Embedded) files;
    Arena arena;
} Archive;

// Adds a copy of the bytes, in place of any file of that name.
void archive_add(Archive *archive, const char *name, const void *bytes, size_t size);
void archive_add_text(Archive *archive, const char *name, const char *text);

// NULL if there is no such file. The address lasts until the next file is added.
const Embedded *archive_find(const Archive *archive, const char *name);

// An archive that has been taken points into the packet.
void archive_transfer(Transfer *transfer, Archive *archive);

void archive_free(Archive *archive);
