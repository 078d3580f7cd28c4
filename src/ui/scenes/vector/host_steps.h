// Runs the host's part of a launch one call at a time, and records what host and device memory hold
// after each stage.
#pragma once

#include "device/run.h"
#include "ui/queries/scheduler.h"

enum {
    HOST_BEFORE,
    HOST_ALLOCATE,
    HOST_COPY_IN,
    HOST_LAUNCH,
    HOST_COPY_OUT,
    HOST_FREE,
    HOST_STAGES
};
enum { PREVIEW_VALUES = 16 };

// The first values of an array of floats.
typedef struct {
    enum { ARRAY_ABSENT, ARRAY_UNSET, ARRAY_SET } state;
    float values[PREVIEW_VALUES];
} ArrayPreview;

typedef struct {
    ArrayPreview host[PLAN_MOST_BUFFERS], device[PLAN_MOST_BUFFERS];
    double seconds;
} HostStep;

typedef struct {
    HostStep stages[HOST_STAGES];
} HostSteps;

// Both queries answer with HostSteps, and run on the GPU if there is one. The second is for timing,
// so it first runs all the stages once as a warm-up.
extern const QueryKind host_steps_query, timed_host_steps_query;
