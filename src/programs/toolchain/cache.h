// Keeps compiled programs, so that one is compiled again only when a file of it has changed.
//
// A build has a folder of its own, which is never changed once it is done. A manifest, named by a
// digest of how it was asked for, names that folder and has a digest of each file that it read.
#pragma once

#include "base/embedded.h"
#include "base/path.h"
#include "programs/capture/args.h"

#include <time.h>

typedef struct {
    Path root, manifest;
    struct timespec opened;
} Cache;

// `key` has all that decides the result, apart from the files that are read.
bool cache_open(Cache *cache, const Words *key, Error *error);

// The folder of an earlier build that is still good. It adds that one's files to the list.
bool cache_find(const Cache *cache, Path *folder, Words *files, Arena *arena);

bool cache_new_folder(const Cache *cache, Path *folder, Error *error);

// Makes the folder the one to be found, and clears out old ones.
void cache_keep(const Cache *cache, const Path *folder, const Words *files);

// Where a file that warpglass has in itself can be read by other programs.
bool cache_unpack(const Cache *cache, const Embedded *file, Path *path, Error *error);

void cache_remove(const char *folder);
