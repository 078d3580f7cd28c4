// The page of a user's program: the results of checking it, beside its launches.
#pragma once

#include "programs/report/program.h"
#include "ui/options/request.h"

// Writes the page of a run that had `captures_for_page` and `keeps_output`. It opens on `start`, or
// with NULL on the first finding. This takes the summary's captures.
bool page_write_program(const Request *request, const char *path, const char *start,
                        const Build *build, const Expected *expected, RunSummary *summary,
                        Error *error);
