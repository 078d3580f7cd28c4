// Writes the page of a user's program: the results of checking it, beside its launches.
#pragma once

#include "programs/report/program.h"
#include "ui/options/arguments.h"

// The caller owns all that this points to.
typedef struct {
    const char *path;
    const char *start; // the command that the page opens on; NULL for the first finding

    // The command line, which the page's links repeat, and what was read and captured for it.
    const Arguments *arguments;
    OptionContext context;

    // The program, and a run of it that had `captures_for_page` and `keeps_output`.
    const ProgramSpec *spec;
    const Build *build;
    const Expected *expected;
    RunSummary *summary;
    Limits limits;
} ProgramPageJob;

// This takes the captures out of the job's summary.
bool page_write_program(const ProgramPageJob *job, Error *error);
