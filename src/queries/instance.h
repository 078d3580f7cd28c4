// A scene's launch, with memory of its own in the simulator, ready to be run under observation.
#pragma once

#include "model/scene.h"

#include <pthread.h>

struct SimInstance {
    const Scene *scene;
    Run run;
    Launch main_launch;
    LaunchParams params;
    SimLaunch launch; // its observer, if it has one, must see every access
    const SimRegion *regions[PLAN_MOST_BUFFERS];

    // A recorded launch has its own memory in place of the run's buffers, and brings its -G form.
    void *recorded_memory;
    const SimKernel *recorded_debug;

    SimObserver supplier;
    pthread_mutex_t lock;
    atomic_bool *ready[PLAN_MOST_BUFFERS]; // by piece of an input
    bool *filled[PLAN_MOST_BUFFERS];       // by block of its writer
};

// If only a few blocks will run, large inputs are filled in as they are read. The caller closes it.
SimInstance *instance_open(Device *simulator, const Settings *settings, KernelForm form,
                           bool is_partial, Cancel *cancel, Error *error);
void instance_close(SimInstance *instance);

// Makes another launch of the plan the one that is run.
bool instance_select_launch(SimInstance *instance, int index, KernelForm form, Error *error);

int instance_buffer_of(const SimInstance *instance, const SimRegion *region); // -1 if it is none
