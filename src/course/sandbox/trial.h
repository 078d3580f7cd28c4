// A *trial* compiles one submission and runs it on each case of an assignment. It takes place in
// another process, since the submission can't be trusted. That process is given a TrialJob, which
// has nothing of the reference or its outputs. It gives back a Trial, which says only what
// happened; the grader works out the marks.
#pragma once

#include "course/sandbox/confinement.h"
#include "course/submissions/submission.h"
#include "programs/capture/spec.h"

// The argument with which warpglass starts itself for a trial.
#define TRIAL_ARGUMENT "--serve-trial"

// What a trial is told of one case.
typedef struct {
    Words arguments;
    Bundle files;   // those that only this case has
    Embedded input; // the program's standard input
    double seconds;
    bool is_hidden;
} TrialCase;

typedef struct {
    const char *assignment; // its name
    const char *harness;    // its source, or NULL
    const char *nvcc;
    const char *folder; // the only one that the trial may write to
    Confinement confinement;
    uint64_t memory; // the bytes of the machine's memory that are this trial's share
    bool is_probe;   // there is no submission, and the trial only finds out what it can reach
    Words sources, flags;
    Bundle files; // the submission's, and those that all the cases have
    ARRAY(TrialCase) cases;
    bool compares_copies; // the copies to the host are wanted
    bool captures;        // launches are captured, for the page of feedback
} TrialJob;

// What the submission did in one case. Its texts are never NULL once they have been unpacked.
typedef struct {
    Text stop_reason; // empty if it ended well
    int errors, warnings;
    Text first_finding;           // the first error, or else the first warning, with its line
    const char *findings, *table; // as `check` prints them
    Counts counts;                // of all its launches, with no lines
    int64_t launches;
    Embedded printed;  // its standard output
    Embedded messages; // its standard error
    Embedded copies;   // for host_copies_unpack
    bool is_captured;  // its first launch is among the trial's captures
} CaseRun;

// The owner frees it.
typedef struct {
    // This is set if the machine failed, or the simulator lacks something. Then no marks are given.
    Error fault;
    Text refusal;    // why the submission could not be built, which earns it no points; or empty
    const char *log; // the compiler's messages
    ARRAY(CaseRun) runs;
    Bundle captures; // of the cases that are not hidden, as stored_add makes them
    Words exposed;   // the secrets that a probe could read
    Packet packet;   // holds the strings and bytes, once it has been unpacked
} Trial;

// Makes a job that borrows from both arguments. The caller frees it.
TrialJob trial_job(const Assignment *assignment, const Submission *submission);
void trial_job_free(TrialJob *job);

// These pack or unpack a job and its result. What is unpacked points into the packet.
void trial_job_transfer(Transfer *transfer, TrialJob *job);
void trial_transfer(Transfer *transfer, Trial *trial);

void trial_free(Trial *trial);

// Returns the spec under which the launches of the case of this index are stored. It points to
// `args`, which this fills in.
ProgramSpec trial_spec(const char *assignment, const Words *sources, int index, ProgramArgs *args);

// Reads a job from standard input, and writes its trial to standard output. The caller must then
// end the process, since this changes the process's settings and frees nothing.
bool trial_serve(void);
