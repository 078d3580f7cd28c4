// What launches did, and its table for people.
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
    bool is_built_in; // so paths are given from the top of the source tree
    const char *note; // may be NULL
} Report;

extern const char *const report_access_names[ACCESS_KINDS];
const char *report_path(const Report *report, const char *path);

void report_print(FILE *stream, const Report *report);
