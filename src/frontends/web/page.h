// Writes a page: one HTML file that holds warpglass compiled to WebAssembly, all its scenes and
// lessons, and any files and launches that the request names.
#pragma once

#include "ui/options/request.h"

// The most that the launches which a page must show may take, before they are compressed.
#define PAGE_MOST_NEEDED_BYTES ((uint64_t)128 << 20)

typedef struct {
    const Request *request;
    const char *path;
    // The command that it opens on, without `warpglass`. With NULL it has the report alone.
    const char *start;
    const char *title;  // of `start`, in the list of what can be opened; NULL to leave it out
    const char *report; // HTML that stands beside the picture, or NULL
    const CaptureCache *captures; // launches to hold as well as those of the request, or NULL
} PageJob;

// Whether a path asks for a page.
bool page_is_named(const char *path);

// Whether this build has the WebAssembly. Without it, a page can hold only a report.
bool page_has_viewer(void);

// Fails now if the page could not be written later.
bool page_check(const char *path, Error *error);

bool page_write(const PageJob *job, Error *error);

// The words that open what the request shows, after `first`. Only options of those groups are
// written. The caller frees them.
char *page_command(const Request *request, const char *first, const char *operand, unsigned groups);
