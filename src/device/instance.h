// An instance is a plan's main launch with memory of its own in the simulator, ready to be run
// under observation. Counting, stepping and explaining each open one, so they never disturb each
// other.
#pragma once

#include "analysis/hazards/inspect.h"
#include "device/run.h"

typedef struct LazyInputs LazyInputs;

typedef struct {
    Run run;
    Launch main_launch;
    SimLaunch launch; // if this has an observer, keep it: it fills the inputs on demand
    const SimRegion *regions[PLAN_MOST_BUFFERS]; // where each buffer is

    // The rest is for instance.c alone.
    LaunchParams params;
    RestoredMemory restored; // empty unless the plan has a memory image
    LazyInputs *lazy;        // NULL unless the inputs are filled on demand
} SimInstance;

typedef struct {
    Device *simulator; // may be NULL if the plan has a memory image, and so runs no built-in kernel
    KernelForm form;
    // Only a few blocks will run, so large inputs may be filled piece by piece as they are read.
    bool is_partial;
    Cancel *cancel; // may be NULL
} InstanceJob;

// Makes an instance, which the caller closes. Returns NULL on failure.
SimInstance *instance_open(const Plan *plan, InstanceJob job, Error *error);
void instance_close(SimInstance *instance);

// Makes sure that a byte of an input has been filled, before the host reads it.
void instance_supply(SimInstance *instance, int buffer, size_t offset);

// Switches the instance to another of the plan's launches.
bool instance_select_launch(SimInstance *instance, int index, KernelForm form, Error *error);

// Returns the -G form of the selected launch's kernel, or NULL on failure.
const SimKernel *instance_debug_form(const SimInstance *instance, Error *error);

// Counts the selected launch, and checks it as the plan says. This fills in the launch and the -G
// form of `job`. The caller frees the result, after a failure too.
bool instance_inspect(const SimInstance *instance, InspectJob job, Inspection *result,
                      Error *error);

// Returns the index of the buffer that a region holds, or -1 if it holds none of them.
int instance_buffer_of(const SimInstance *instance, const SimRegion *region);
