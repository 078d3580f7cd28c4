// What launches did, as a table for people and as JSON for programs.
#pragma once

#include "analysis/inspect.h"

#include <jansson.h>
#include <stdio.h>

enum { REPORT_FORMAT = 1 };

typedef struct {
    const char *kernel;
    Dim3 grid, block;
    const Inspection *inspection;
} LaunchReport;

typedef struct {
    const LaunchReport *launches;
    int launch_count;
    bool is_built_in; // so paths are given from the top of the source tree
    const char *note; // may be NULL
} Report;

extern const char *const report_access_names[ACCESS_KINDS];
const char *report_path(const Report *report, const char *path);

void report_print(FILE *stream, const Report *report);

// The caller owns these.
json_t *report_json(const Report *report);
json_t *report_counts_json(const Report *report, const Counts *counts);
json_t *report_launch_json(const Report *report, const LaunchReport *launch);

// `index` is its launch's place in the report, or -1 if it has none.
json_t *report_finding_json(const Report *report, const LaunchReport *launch, int index,
                            const Finding *finding);

// Prints a value, and lets go of it.
void report_print_json(FILE *stream, json_t *value);
