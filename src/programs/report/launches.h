// A report of what some launches did, and its text for people. A report borrows all that it has.
#pragma once

#include "analysis/hazards/inspect.h"
#include "analysis/timing/forecast.h"

#include <stdio.h>

typedef struct {
    const char *kernel;
    Dim3 grid, block;
    const Inspection *inspection;
    const Forecast *forecast; // may be NULL
} LaunchReport;

typedef struct {
    const LaunchReport *launches;
    int launch_count;
    bool is_built_in; // the kernels are warpglass's own
    const char *note; // a last line, or NULL
} Report;

// Has "load", "store" and "atomic" at the index of each SimAccessKind, and NULL for no access.
extern const char *const report_access_names[ACCESS_KINDS];

// Returns "error" or "warning".
const char *report_severity(const Finding *finding);

// Returns the path to show for a source. That of a built-in kernel starts at the top of warpglass's
// source tree, wherever that was. NULL becomes an empty path.
const char *report_path(const Report *report, const char *path);

// Prints each launch's counts, its forecast if it has one, and its findings.
void report_print(FILE *stream, const Report *report);
