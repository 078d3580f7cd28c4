// A plan is buffers and the launches that fill them. A run is a plan on a device.
#pragma once

#include "device/device.h"

enum { PLAN_MOST_BUFFERS = 8, PLAN_MOST_LAUNCHES = 4 };

typedef struct {
    const char *name;
    Dim3 size; // in cells: columns, rows and layers
    int cell_bytes;
    int writer; // the launch that fills it
    PtxValueKind kind;
    int length;      // of a vector, which `size` folds into rows; else 0
    bool is_updated; // its writer reads it too, so it has values to show before that has run
} PlanBuffer;

typedef struct {
    PlanBuffer buffers[PLAN_MOST_BUFFERS];
    int buffer_count;
    Launch launches[PLAN_MOST_LAUNCHES];
    int launch_count;
    int followers; // after the launch on show; those before it make its inputs
} Plan;

static inline int plan_main_index(const Plan *plan) {
    return plan->launch_count - 1 - plan->followers;
}

static inline const Launch *plan_main_launch(const Plan *plan) {
    return &plan->launches[plan_main_index(plan)];
}

// The last buffer that the launch on show writes.
static inline int plan_output(const Plan *plan) {
    int buffer = MAX(plan->buffer_count - 1, 0);
    while (buffer > 0 && plan->buffers[buffer].writer != plan_main_index(plan))
        buffer--;
    return buffer;
}

static inline int64_t plan_buffer_cells(const PlanBuffer *buffer) {
    return buffer->length ? buffer->length : dim3_volume(buffer->size);
}

static inline size_t plan_buffer_bytes(const PlanBuffer *buffer) {
    return (size_t)plan_buffer_cells(buffer) * (size_t)buffer->cell_bytes;
}

// Whether each of its writer's blocks fills a rectangle of it. Otherwise it is shown only when
// whole.
static inline bool plan_is_tiled_by_writer(const Plan *plan, const PlanBuffer *buffer) {
    return !buffer->length && !plan->launches[buffer->writer].is_apart;
}

// A vector in rows of `cols`, or of a multiple of that if it is long.
PlanBuffer plan_vector(const char *name, int length, int cols, PtxValueKind kind, int writer);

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

// The first allocates, and runs what comes before the launch on show. The second runs the rest.
bool run_inputs(Run *run, Cancel *cancel, Error *error);
bool run_main_launch(Run *run, Cancel *cancel, Error *error);

// From 0 to 1, weighted by each launch's work.
double run_progress(const Run *run);
