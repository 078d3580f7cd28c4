// A plan is buffers and the launches that fill them. A run is a plan on a device.
#pragma once

#include "device/device.h"

enum { PLAN_MOST_BUFFERS = 8, PLAN_MOST_LAUNCHES = 4 };

typedef struct {
    const char *name;
    Dim3 size; // in cells: columns, rows and layers
    int cell_bytes;
    int writer; // the index of the launch that fills the buffer
    PtxValueKind kind;
    int length;      // a vector's element count, which `size` folds into rows; otherwise 0
    bool is_updated; // the writer also reads the buffer, so it has values before the writer runs
    bool is_constant;
    int channels;      // if not 0, each cell is a pixel, made of this many of the kernel's elements
    int digits;        // if not 0, the characters that the longest of its numbers needs
    int padding;       // the columns at the end of each row that are not shown
    bool is_scattered; // the writer's threads do not lie on its cells, though they do on another
                       // output's
} PlanBuffer;

typedef struct {
    PlanBuffer buffers[PLAN_MOST_BUFFERS];
    int buffer_count;
    Launch launches[PLAN_MOST_LAUNCHES];
    int launch_count;
    int followers; // how many launches follow the main launch; those before it fill its inputs
} Plan;

static inline int plan_main_index(const Plan *plan) {
    return plan->launch_count - 1 - plan->followers;
}

static inline const Launch *plan_main_launch(const Plan *plan) {
    return &plan->launches[plan_main_index(plan)];
}

// Returns the index of the last buffer that the main launch writes.
static inline int plan_output(const Plan *plan) {
    int buffer = MAX(plan->buffer_count - 1, 0);
    while (buffer > 0 && plan->buffers[buffer].writer != plan_main_index(plan))
        buffer--;
    return buffer;
}

static inline int64_t plan_buffer_cells(const PlanBuffer *buffer) {
    return buffer->length ? buffer->length : dim3_volume(buffer->size);
}

static inline int plan_buffer_channels(const PlanBuffer *buffer) {
    return MAX(buffer->channels, 1);
}

// Returns the buffer as an array of the kernel's elements.
PtxShape plan_buffer_shape(const PlanBuffer *buffer);

// Returns the index of the last buffer that has a name, or -1.
int plan_find_buffer(const Plan *plan, const char *name);

static inline size_t plan_buffer_bytes(const PlanBuffer *buffer) {
    return (size_t)plan_buffer_cells(buffer) * (size_t)buffer->cell_bytes;
}

// Whether each block of the buffer's writer fills one rectangle of the buffer. If not, the buffer
// is shown only once the writer has finished.
static inline bool plan_is_tiled_by_writer(const Plan *plan, const PlanBuffer *buffer) {
    return !buffer->length && !buffer->is_scattered && !plan->launches[buffer->writer].is_apart;
}

// Describes a vector that is drawn in rows of `cols` cells, or of a multiple of `cols` if it is
// long.
PlanBuffer plan_vector(const char *name, int length, int cols, PtxValueKind kind, int writer);

uint64_t plan_bytes(const Plan *plan);
bool plan_fits(const Plan *plan, const Device *device, Error *error);

// A zeroed Run has nothing allocated. While one thread executes the run, other threads may read its
// progress, and the cells of the blocks that have finished.
typedef struct {
    Device *device;
    Plan plan;
    DevicePtr buffers[PLAN_MOST_BUFFERS];
    size_t sizes[PLAN_MOST_BUFFERS];
    atomic_llong blocks_done[PLAN_MOST_LAUNCHES];
} Run;

// Gives a run a new plan and clears its progress. This is quick, because run_allocate allocates the
// buffers later.
void run_reset(Run *run, Device *device, const Plan *plan);

// Allocates the buffers, keeping any that already have the right size.
bool run_allocate(Run *run, Error *error);
void run_free(Run *run);

// Returns one of the plan's launches, with the buffers' addresses filled into its arguments.
Launch run_launch(const Run *run, int index);

// run_inputs allocates the buffers and runs the launches before the main launch. run_main_launch
// runs the main launch and those that follow it.
bool run_inputs(Run *run, Cancel *cancel, Error *error);
bool run_main_launch(Run *run, Cancel *cancel, Error *error);

// Returns the fraction of the run that is done, from 0 to 1, weighting each launch by its work.
double run_progress(const Run *run);
