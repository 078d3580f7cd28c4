// How long a scene's kernels take on the GPU, for the views that compare them. The scheduler owns
// the answers.
#pragma once

#include "ui/queries/scheduler.h"

enum { MOST_TIMED_KERNELS = 10, TIMED_RUNS = 5 };

typedef struct {
    int side;                           // every kernel was timed at a size with this side
    double seconds[MOST_TIMED_KERNELS]; // each kernel's median; 0 if it was not timed
} Timing;

// Answers with a Timing of all the scene's kernels that accept the block, at the largest size that
// keeps the window responsive. Ask with timing_settings, which resets what does not affect the
// answer, such as the size and the inputs' values.
extern const QueryKind timing_query;
Settings timing_settings(const Settings *settings);

// Returns the settings with `side` as every dimension of the size, and the block that is timed.
Settings timing_at(const Settings *settings, int side);

// Like timing_query, but times only the kernel that the settings name.
extern const QueryKind lone_timing_query;
