// What it takes to build and run the program of a spec, which may be a case of an assignment.
#pragma once

#include "course/assignments/assignment.h"
#include "programs/toolchain/jobs.h"

// The jobs point into this, so it must stay where it is, and outlast their summaries.
typedef struct {
    BuildJob building;
    RunJob running; // its build is for the caller to fill in
    ProgramArgs args;
    Assignment assignment;
    const Case *chosen; // NULL if there is no assignment
    Path input;
} ProgramJobs;

// The caller closes the jobs, after a failure too.
bool jobs_open(ProgramJobs *jobs, const ProgramSpec *spec, Listener listener, Error *error);
void jobs_close(ProgramJobs *jobs);

// Runs the assignment's reference, if its copies are what is compared. The caller frees the copies.
bool jobs_find_expected(const ProgramJobs *jobs, Expected *expected, Error *error);
