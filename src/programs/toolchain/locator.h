// Names the places of a program's code as its user would.
#pragma once

#include "programs/toolchain/build.h"
#include "runtime/records/records.h"

typedef struct {
    const char *compiled, *shown;
} KnownPath;

typedef struct {
    uint64_t identifier;
    Site site;
    FindingLocation location; // its path is NULL until it has been looked up
} KnownSite;

// With its args and folder set and the rest zero, it is ready. What it returns lasts until it is
// freed.
typedef struct {
    const ProgramArgs *args;
    Path folder; // of the build
    ARRAY(KnownPath) paths;
    ARRAY(KnownSite) sites;
    Arena arena;
} SourceLocator;

// A path as it was typed, or from the current folder if it is under that. Always UTF-8. NULL stays
// NULL.
const char *locator_path(SourceLocator *locator, const char *compiled);

// The path that can be opened, of one that locator_path gave.
const char *locator_file(const SourceLocator *locator, const char *shown);

// Makes a site known by its identifier.
void locator_add_site(SourceLocator *locator, Site site);

// The first line outside the toolkit's headers. With none, line 0 of the first source.
FindingLocation locator_site(SourceLocator *locator, Site site);
FindingLocation locator_identified(SourceLocator *locator, uint64_t identifier);

void locator_free(SourceLocator *locator);
