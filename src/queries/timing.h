// How long a scene's kernels take on the GPU.
#pragma once

#include "queries/scheduler.h"

enum { MOST_TIMED_KERNELS = 8, TIMED_RUNS = 5 };

typedef struct {
    int side;                           // of the size that all were timed at
    double seconds[MOST_TIMED_KERNELS]; // by kernel: the median, or 0 if it can't take the block
} Timing;

// Timing on the GPU of all a scene's kernels that take the block, at the largest size that keeps
// the window lively. The size and the inputs' values don't matter: see timing_settings.
extern const QueryKind timing_query;
Settings timing_settings(const Settings *settings);

// The same launch with that number for every side of its size.
Settings timing_at(const Settings *settings, int side);

// Likewise, for the one kernel of the settings.
extern const QueryKind lone_timing_query;
