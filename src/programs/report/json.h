// Reports as JSON, for other programs to read. The caller owns each json_t that is returned.
#pragma once

#include "programs/report/launches.h"
#include "programs/report/suite.h"

#include <jansson.h>

// Each report has this number in its field "format".
enum { REPORT_FORMAT = 1 };

json_t *suite_json(const TestSuite *suite);
json_t *report_json(const Report *report);
json_t *report_counts_json(const Report *report, const Counts *counts);
json_t *report_launch_json(const Report *report, const LaunchReport *launch);

// `index` is the place of the finding's launch in the report's list, or -1 if it has no launch.
json_t *report_finding_json(const Report *report, const LaunchReport *launch, int index,
                            const Finding *finding);

// These print a value, and then free it.
void report_print_json(FILE *stream, json_t *value);
bool report_write_json(const char *path, json_t *value, Error *error);
