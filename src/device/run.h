// A run is a plan on a device: its buffers there, and how far its launches have got. A zeroed Run
// has nothing allocated, and its owner frees it with run_free.
#pragma once

#include "device/device.h"
#include "device/plan.h"

// While one thread executes the run, other threads may read its progress, and the cells of the
// blocks that have finished.
typedef struct {
    Device *device;
    Plan plan;
    DevicePtr buffers[PLAN_MOST_BUFFERS];
    size_t sizes[PLAN_MOST_BUFFERS];
    atomic_llong blocks_done[PLAN_MOST_LAUNCHES];
} Run;

// Fails, with advice, if the plan's buffers need more memory than the device has.
bool plan_fits(const Plan *plan, const Device *device, Error *error);

// Gives a run a new plan and clears its progress. This is quick, because run_allocate allocates the
// buffers later.
void run_reset(Run *run, Device *device, const Plan *plan);

// Allocates the buffers, keeping any that already have the right size.
bool run_allocate(Run *run, Error *error);
void run_free(Run *run);

// Returns one of the plan's launches, with the buffers' addresses filled into its arguments.
Launch run_launch(const Run *run, int index);

// Gives the buffers the values that they have after the plan's launches. With `inputs_only` it
// gives the inputs the values that the main launch reads, and may leave the outputs unfinished.
bool run_fill(Run *run, bool inputs_only, Cancel *cancel, Error *error);

// These are the two halves of run_fill, for a plan of built-in kernels. run_inputs allocates the
// buffers and runs the launches before the main one. run_main_launch runs that and its followers.
bool run_inputs(Run *run, Cancel *cancel, Error *error);
bool run_main_launch(Run *run, Cancel *cancel, Error *error);

// Returns the launch whose progress decides how much of a buffer has its values, and gives the
// number of its blocks that have finished.
const Launch *run_writer(const Run *run, int buffer, int64_t *blocks_done);

// Returns the fraction of the run that is done, from 0 to 1, weighting each launch by its work.
double run_progress(const Run *run);
