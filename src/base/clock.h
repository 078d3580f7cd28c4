// The time, for pacing work and measuring it.
#pragma once

#include <time.h>

// Returns the seconds since some fixed moment. This clock never goes back.
static inline double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// Returns the median of some times, and leaves them sorted, shortest first.
double clock_median(double *seconds, int count);
