// The files that options and lessons name. On a computer they are read from the disk, and what a
// web page would need of each is kept. In a web page the files are *sealed*: only what was kept
// exists, so no link can reach any other file.
#pragma once

#include "base/bundle.h"
#include "base/path.h"
#include "base/words.h"
#include "ui/state/state.h"

// Zero is ready to read from the disk. Its owner frees it. Each function also takes NULL, which
// reads from the disk and keeps nothing.
typedef struct {
    Bundle kept;
    bool is_sealed; // nothing is read from the disk
    Words paths;    // all that have been read or looked for
} NamedFiles;

// Resolves a name. A file in the same folder as `beside`, which may be NULL, comes first. Otherwise
// the name is used as it is.
Path files_find(NamedFiles *files, const char *beside, const char *name);

// Reads a file into a scene's own part of the state, through that scene's option.
bool files_read_option(NamedFiles *files, SceneState *state, const char *path, Error *error);

// Keeps a copy of a whole file.
void files_keep(NamedFiles *files, const char *path, const char *bytes, size_t size);

// Returns the copy that files_keep made, or NULL if there is none.
const Embedded *files_kept(const NamedFiles *files, const char *path);

// Adds a file to `paths`, so that --watch follows it.
void files_note(NamedFiles *files, const char *path);

static inline bool files_are_sealed(const NamedFiles *files) {
    return files && files->is_sealed;
}

void files_free(NamedFiles *files);
