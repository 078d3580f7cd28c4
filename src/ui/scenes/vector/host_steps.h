// Runs the host's part of a launch one step at a time, and records what the host's memory and the
// device's hold after each step. The answers are plain data, which the scheduler owns.
#pragma once

#include "device/run.h"
#include "ui/queries/scheduler.h"

// The steps, in order.
enum {
    HOST_BEFORE,
    HOST_ALLOCATE,
    HOST_COPY_IN,
    HOST_LAUNCH,
    HOST_COPY_OUT,
    HOST_FREE,
    HOST_STEP_COUNT,
};

enum { PREVIEW_VALUES = 16 };

typedef enum {
    ARRAY_ABSENT, // it is not allocated
    ARRAY_UNSET,  // it is allocated, but nothing has written it
    ARRAY_SET,
} PreviewState;

// The first values of an array of floats.
typedef struct {
    PreviewState state;
    float values[PREVIEW_VALUES];
} ArrayPreview;

// Both copies of each of the plan's buffers after one step, and how long the step took.
typedef struct {
    ArrayPreview host[PLAN_MOST_BUFFERS], device[PLAN_MOST_BUFFERS];
    double seconds;
} HostStep;

typedef struct {
    HostStep steps[HOST_STEP_COUNT];
} HostSteps;

// Both queries answer with HostSteps, and run on the GPU if there is one. The second is for timing,
// so it first runs all the steps once as a warm-up.
extern const QueryKind host_steps_query, timed_host_steps_query;
