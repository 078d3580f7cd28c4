// A bundle: files held in memory by name. An HTML page carries one in place of a file system. The
// bundle owns copies of the files that are added to it.
#pragma once

#include "base/embedded.h"
#include "base/transfer.h"

// A bundle is empty when zeroed. Its owner calls bundle_free.
typedef struct {
    ARRAY(Embedded) files;
    Arena arena;
} Bundle;

// Adds a copy of the bytes, in place of any file of that name.
void bundle_add(Bundle *bundle, const char *name, const void *bytes, size_t size);
void bundle_add_text(Bundle *bundle, const char *name, const char *text);

// Returns NULL if there is no such file. The address lasts until the next file is added.
const Embedded *bundle_find(const Bundle *bundle, const char *name);

// Packs a bundle into a packet, or unpacks one. The files of an unpacked bundle point into the
// packet, which must outlive it.
void bundle_transfer(Transfer *transfer, Bundle *bundle);

// Returns a hash of the files' names and bytes, and of an earlier hash.
uint64_t bundle_digest(const Bundle *bundle, uint64_t digest);

void bundle_free(Bundle *bundle);
