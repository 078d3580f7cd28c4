// A plan is buffers and the launches that fill them. A run is a plan on a device.
#pragma once

#include "device/device.h"

enum { PLAN_MOST_BUFFERS = 4, PLAN_MOST_LAUNCHES = 4 };

typedef struct {
    const char *name;
    Dim3 size; // in cells: columns, rows and layers
    int cell_bytes;
    int writer; // the launch that fills it, with a thread for each cell
    PtxValueKind kind;
} PlanBuffer;

typedef struct {
    PlanBuffer buffers[PLAN_MOST_BUFFERS];
    int buffer_count;
    Launch launches[PLAN_MOST_LAUNCHES];
    int launch_count; // the last is the one on show, and those before it make its inputs
} Plan;

static inline const Launch *plan_subject(const Plan *plan) {
    return &plan->launches[plan->launch_count - 1];
}

// The buffer that the last launch writes.
static inline int plan_output(const Plan *plan) {
    return plan->buffer_count - 1;
}

static inline size_t plan_buffer_bytes(const PlanBuffer *buffer) {
    return (size_t)dim3_volume(buffer->size) * (size_t)buffer->cell_bytes;
}

uint64_t plan_bytes(const Plan *plan);
bool plan_fits(const Plan *plan, const Device *device, Error *error);

// Zero is a run with nothing allocated. While one thread runs it, others may read the progress,
// and the cells of the blocks that are done.
typedef struct {
    Device *device;
    Plan plan;
    DevicePtr buffers[PLAN_MOST_BUFFERS];
    size_t sizes[PLAN_MOST_BUFFERS];
    atomic_llong blocks_done[PLAN_MOST_LAUNCHES];
} Run;

// Gives a run a new plan, with no progress. This is quick: the buffers are left for later.
void run_reset(Run *run, Device *device, const Plan *plan);

// Allocates the buffers, keeping any that already have the right size.
bool run_allocate(Run *run, Error *error);
void run_free(Run *run);

// A launch of the plan, with its buffers' addresses.
Launch run_launch(const Run *run, int index);

// Allocates, and runs all launches but the last.
bool run_inputs(Run *run, const atomic_bool *cancel, Error *error);
bool run_subject(Run *run, const atomic_bool *cancel, Error *error);

// From 0 to 1, weighted by each launch's work.
double run_progress(const Run *run);
