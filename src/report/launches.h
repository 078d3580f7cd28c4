// What launches did, as a table for people and as JSON for programs.
#pragma once

#include "analysis/counters.h"

#include <jansson.h>
#include <stdio.h>

enum { REPORT_FORMAT = 1 };

typedef struct {
    const char *kernel;
    Dim3 grid, block;
    const Counts *counts;
} LaunchReport;

typedef struct {
    const LaunchReport *launches;
    int launch_count;
} Report;

void report_print(FILE *stream, const Report *report);

// The caller owns it.
json_t *report_json(const Report *report);

// Prints a value, and lets go of it.
void report_print_json(FILE *stream, json_t *value);
