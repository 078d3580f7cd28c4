// Runs one launch in the simulator, with the observers that the run calls for, and reports its
// progress meanwhile. The caller owns what the plan points to, and frees the record's inspection.
#pragma once

#include "runtime/core/capturing.h"

typedef struct {
    SimLaunch launch;       // with no observer
    bool checks;            // it looks for hazards and counts; otherwise it only checks bounds
    const SimKernel *debug; // the -G form, if that is to be checked too; or NULL
    bool forecasts;         // it models the launch's time, for which it needs the usage
    KernelUsage usage;
    Capturing *capturing;             // may be NULL
    Footprint *footprint;             // gets the bytes that the launch uses; may be NULL
    const SimObserver *pitch_watcher; // may be NULL
} SimulationPlan;

typedef struct {
    Error error; // why the simulator gave the launch up; its code is 0 if it did not
    int64_t blocks_done;
} SimulationResult;

// Fills in the record's inspection, and its forecast if the plan asks for one.
SimulationResult simulation_run(const Runtime *runtime, const SimulationPlan *plan,
                                LaunchRecord *record);
