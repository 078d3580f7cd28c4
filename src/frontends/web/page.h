// Writes a web page: one HTML file that holds warpglass compiled to WebAssembly, all its scenes and
// lessons, and any files and launches that a command has named. That part of the page is its
// *viewer*. A page may also have a report, or have only that.
#pragma once

#include "ui/options/arguments.h"

// The most that the launches which a page must show may take, before they are compressed.
#define PAGE_MOST_NEEDED_BYTES ((uint64_t)128 << 20)

// The caller owns all that this points to. Any pointer but `path` may be NULL.
typedef struct {
    const char *path;
    const char *start;  // the command that it opens on, without `warpglass`; NULL for no viewer
    const char *title;  // of `start`, in the list of what can be opened; NULL to leave it out
    const char *report; // HTML that stands beside the viewer

    const Bundle *files;                 // files for the viewer, beyond those that are built in
    const CaptureCache *needed_captures; // launches that `start` or a lesson shows
    const CaptureCache *extra_captures;  // further launches, which are already within a limit
    const Arguments *arguments;          // the command line, whose lasting options the page keeps
} PageJob;

// Says whether a path asks for a page, by its ending. The path may be NULL.
bool page_is_named(const char *path);

// Says whether this build has the WebAssembly. Without it, a page can hold only a report.
bool page_has_viewer(void);

// Fails now if a page with a viewer could not be written there later.
bool page_check(const char *path, Error *error);

bool page_write(const PageJob *job, Error *error);

// Returns a command for a page's viewer: `first`, the operand if it is not NULL, and then the
// command line's program and those of its options that are in `groups`. The caller frees it.
char *page_command(const Arguments *arguments, const char *first, const char *operand,
                   unsigned groups);
