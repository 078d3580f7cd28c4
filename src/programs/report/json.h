// Reports as JSON, for other programs.
#pragma once

#include "programs/report/launches.h"
#include "programs/report/suite.h"

#include <jansson.h>

enum { REPORT_FORMAT = 1 };

// The caller owns these.
json_t *suite_json(const TestSuite *suite);
json_t *report_json(const Report *report);
json_t *report_counts_json(const Report *report, const Counts *counts);
json_t *report_launch_json(const Report *report, const LaunchReport *launch);

// `index` is its launch's place in the report, or -1 if it has none.
json_t *report_finding_json(const Report *report, const LaunchReport *launch, int index,
                            const Finding *finding);

// These print a value, and let go of it.
void report_print_json(FILE *stream, json_t *value);
bool report_write_json(const char *path, json_t *value, Error *error);
