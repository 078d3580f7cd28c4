// A *spec* names a user's program, and says how it is to be run. It borrows its args.
#pragma once

#include "programs/capture/args.h"

// These are the defaults of --sample, --profile and --max-steps.
enum { SPEC_USUAL_SAMPLE = 64, SPEC_USUAL_PROFILE = 4 };
#define SPEC_USUAL_STEPS 500000000

typedef struct {
    const ProgramArgs *args; // NULL if there is no program
    Text nvcc;               // empty to look for one
    int profile;             // the GPU to imitate, as an index into occupancy_profile_names
    int64_t sample;          // about how many blocks of each launch to run, or 0 for all
    uint64_t step_budget;    // a block that takes more steps than this is stopped
    Text shapes;             // the value of --shape, such as "A=4x6,B=6x2"
    Text assignment; // a name or a path; if empty, the source may name an exercise in a comment
    int case_number; // of that assignment, from 1; 0 for the first
} ProgramSpec;
