// What a run of `grade` is asked to do. A job borrows all that it points to.
#pragma once

#include "base/listener.h"
#include "course/grading/feedback.h"
#include "course/sandbox/sandbox.h"
#include "course/submissions/roster.h"

typedef struct {
    const Assignment *assignment;
    const char *assignment_path; // as the user gave it
    Words paths;                 // that the submissions were read from
    Roster *roster;              // the submissions; grading gives them their names
    const char *folder;          // for the results, or NULL to write none
    SandboxOptions sandbox;
    Listener listener;
    FeedbackPageWriter *write_page;
} ClassJob;
