// Finds the lines of a source that are to be shown. Nothing here is freed.
#pragma once

#include "analysis/finding.h"
#include "model/settings.h"

// Some lines of a file, counted from 1. Its strings last as long as the file.
typedef struct {
    const char *path;
    int first, last;
    const char *text; // of the whole file
} Excerpt;

// The definition of the kernel that is launched.
Excerpt source_kernel(const Settings *settings);

// The definition that a place of the launch's code is in.
Excerpt source_at(const Settings *settings, const PtxModule *module, PtxPlace place);

// The embedded file that has the bug, if that is in the host's code, and otherwise the kernel.
Text settings_source(const Settings *settings);

// The first line of a bug in the host's code. Its line is 0 if there is no such bug.
Party settings_bug_line(const Settings *settings);

// The functions below take the path of an embedded file.

// The definition of a function, without the comment above it.
Excerpt source_function(const char *path, const char *name);

// The definition that a line is in.
Excerpt source_around(const char *path, int line);

// The first line after that one which has the words, or 0.
int source_find(const char *path, const char *words, int after);

static inline int source_bug_line(const char *path) {
    return source_find(path, "BUG:", 0);
}
