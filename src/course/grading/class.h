// Grades the submissions of a class on all cores, and writes the results.
#pragma once

#include "course/grading/folder.h"
#include "course/grading/job.h"

// The owner frees it, after a failure too.
typedef struct {
    Marks *marks; // for each student of the job's roster
    Text *files;  // for each, the list of the files that were compiled
    int count;
    int kept;            // how many were graded by an earlier run, and have not changed
    GradesFolder folder; // with the rows of earlier runs too; empty if the job has no folder
} Class;

// This fails if nothing could be graded, if the results cannot be written, or if it is interrupted.
// The folder keeps the marks that have been given so far, for the next run to go on from.
bool class_grade(const ClassJob *job, Class *class, Error *error);
void class_free(Class *class);
