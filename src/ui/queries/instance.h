// A scene's launch, with memory of its own in the simulator, ready to be run under observation.
#pragma once

#include "analysis/hazards/finding.h"
#include "ui/settings/scene.h"

#include <pthread.h>

struct SimInstance {
    const Scene *scene;
    Run run;
    Launch main_launch;
    LaunchParams params;
    SimLaunch launch; // if this has an observer, keep it: it fills the inputs on demand
    const SimRegion *regions[PLAN_MOST_BUFFERS];

    // A recorded launch has its own memory in place of the run's buffers, and brings its -G form.
    void *recorded_memory;
    const SimKernel *recorded_debug;
    const Findings *recorded_findings; // from a check of all its blocks, or NULL if it had none

    SimObserver supplier;
    pthread_mutex_t lock;
    atomic_bool *ready[PLAN_MOST_BUFFERS]; // for each input: whether each piece has been filled
    bool *filled[PLAN_MOST_BUFFERS]; // for each input: whether each block of its writer has run
};

// Makes an instance, which the caller closes. Set `is_partial` if only a few blocks will run: large
// inputs are then filled piece by piece as they are read.
SimInstance *instance_open(Device *simulator, const Settings *settings, KernelForm form,
                           bool is_partial, Cancel *cancel, Error *error);
void instance_close(SimInstance *instance);

// Makes sure that a byte of an input has been filled, if the inputs are filled on demand.
void instance_supply(SimInstance *instance, int buffer, size_t offset);

// Switches the instance to another of the plan's launches.
bool instance_select_launch(SimInstance *instance, int index, KernelForm form, Error *error);

int instance_buffer_of(const SimInstance *instance, const SimRegion *region); // -1 if not a buffer
