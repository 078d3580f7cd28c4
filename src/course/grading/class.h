// Grades the submissions of a class on all cores, and writes the results.
#pragma once

#include "base/listener.h"
#include "course/grading/feedback.h"
#include "course/grading/sandbox.h"

typedef struct {
    const Assignment *assignment;
    const char *assignment_path; // as the user gave it
    Words paths;                 // of the submissions
    const char *folder;          // for the results, or NULL to write none
    SandboxOptions sandbox;
    Listener listener;
    FeedbackPageWriter *write_page;
} ClassJob;

// A name and marks for each of the job's paths. The owner frees it, after a failure too.
typedef struct {
    Words names;
    Marks *marks;
    int kept; // how many were graded by an earlier run, and have not changed
    Arena arena;
} Class;

// This fails if nothing could be graded, if the results cannot be written, or if it is interrupted.
// The folder keeps the marks that have been given so far, for the next run to go on from.
bool class_grade(const ClassJob *job, Class *class, Error *error);
void class_free(Class *class);
