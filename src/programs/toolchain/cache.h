// Keeps compiled programs on the disk, so that one is compiled again only when a file of it has
// changed. A Cache stands for the entry of one program, and holds nothing that must be freed.
#pragma once

#include "base/embedded.h"
#include "base/path.h"
#include "programs/capture/args.h"

#include <time.h>

typedef struct {
    Path root;              // the folder that has all the entries
    Path manifest;          // the file that describes this entry; it may not exist yet
    struct timespec opened; // the time of cache_open
} Cache;

// Opens an entry. `key` must have all that decides the result, apart from the files that are read.
bool cache_open(Cache *cache, const Words *key, Error *error);

// Finds the folder of an earlier build whose files have not changed. It adds the paths of those
// files to an empty list, with their strings in the arena.
bool cache_find(const Cache *cache, Path *folder, Words *files, Arena *arena);

// Makes an empty folder for a new build.
bool cache_new_folder(const Cache *cache, Path *folder, Error *error);

// Records that a folder has the build that was made from these files, so that cache_find finds it.
// It also removes all that has not been used for a long time.
void cache_keep(const Cache *cache, const Path *folder, const Words *files);

// Writes an embedded file into the cache, where other programs can read it, and gives its path.
bool cache_unpack(const Cache *cache, const Embedded *file, Path *path, Error *error);

// Removes a folder and all that is in it.
void cache_remove(const char *folder);
