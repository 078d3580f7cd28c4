// Names the places of a program's code as its user would: a file by the path that was typed for
// it, and a place in the host's code by its line. The runtime knows such a place only as a *site*,
// which is a stack of return addresses. The locator owns the strings that it returns.
#pragma once

#include "programs/toolchain/build.h"
#include "runtime/records/records.h"

// A file's path as the compiler recorded it, and as the user is shown it.
typedef struct {
    const char *compiled, *shown;
} KnownPath;

typedef struct {
    uint64_t identifier; // from site_identifier
    Site site;
    FindingLocation location; // its path is NULL until the site has been looked up
    bool is_in_thrust;        // that line has called Thrust, which has not yet returned
} KnownSite;

// To make one, set `args` and `folder` and zero the rest. Its owner frees it.
typedef struct {
    const ProgramArgs *args;
    Path folder; // of the build
    ARRAY(KnownPath) paths;
    ARRAY(KnownSite) sites;
    Arena arena;
} SourceLocator;

// Returns the path to show for one that the compiler recorded. That is the path that was typed, or
// else one from the current folder if the file is under that. It is always UTF-8. NULL stays NULL.
const char *locator_path(SourceLocator *locator, const char *compiled);

// Turns a result of locator_path back into a path that can be opened.
const char *locator_file(const SourceLocator *locator, const char *shown);

// Remembers a site, so that locator_identified can find it.
void locator_add_site(SourceLocator *locator, Site site);

// These return a site's innermost line that is outside the toolkit's headers. If it has none, they
// return line 0 of the first source.
FindingLocation locator_site(SourceLocator *locator, Site site);
FindingLocation locator_identified(SourceLocator *locator, uint64_t identifier);

// Whether a site is inside a call of Thrust.
bool locator_is_in_thrust(SourceLocator *locator, Site site);

void locator_free(SourceLocator *locator);
