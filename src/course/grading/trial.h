// A trial compiles one submission and runs it on each case. It takes place in another process,
// which is never given the reference or its outputs, and which reports only what happened.
#pragma once

#include "course/grading/submission.h"
#include "programs/capture/spec.h"

// The argument with which warpglass starts itself for a trial.
#define TRIAL_ARGUMENT "--serve-trial"

typedef struct {
    Words arguments;
    Archive files;
    Embedded input;
    double seconds;
    bool is_hidden;
} TrialCase;

typedef struct {
    const char *assignment, *nvcc, *harness;
    const char *folder; // that it may write to
    Words sources, flags;
    Archive files;
    ARRAY(TrialCase) cases;
    bool compares_copies, captures;
} TrialJob;

// What one case did. Its texts are never NULL.
typedef struct {
    Text stop_reason; // empty if it ended well
    int errors, warnings;
    Text first_finding;
    const char *findings, *table; // as `check` prints them
    Counts counts;                // of all its launches, with no lines
    int64_t launches;
    Embedded printed, messages, copies; // standard output; standard error; for host_copies_unpack
    bool is_captured;
} CaseRun;

typedef struct {
    Error fault; // of the machine, or something that the simulator lacks; then no mark can be given
    Text refusal; // why it could not be built
    const char *log;
    ARRAY(CaseRun) runs;
    Archive captures; // of the cases that are not hidden, as stored_add has them
    Packet packet;    // which holds the strings, once it has been unpacked
} Trial;

// The job borrows from both. Its owner frees it.
TrialJob trial_job(const Assignment *assignment, const Submission *submission);
void trial_job_transfer(Transfer *transfer, TrialJob *job);
void trial_job_free(TrialJob *job);

void trial_transfer(Transfer *transfer, Trial *trial);
void trial_free(Trial *trial);

// The spec under which a case's launches are captured. It points to `args`, which this fills in.
ProgramSpec trial_spec(const char *assignment, const Words *sources, int index, ProgramArgs *args);

// Reads a job from standard input, and writes the trial to standard output. The process must end
// afterwards, since this changes it and frees nothing.
bool trial_serve(void);
