#include "program/jobs.h"

#include "device/occupancy.h"

BuildJob spec_build_job(const ProgramSpec *spec, Listener listener) {
    GpuInfo gpu = occupancy_profile(spec->profile);
    return (BuildJob){spec->args, *spec->nvcc.s ? spec->nvcc.s : NULL, 10 * gpu.major + gpu.minor,
                      true, listener};
}

RunJob spec_run_job(const ProgramSpec *spec, const Build *build, Listener listener) {
    return (RunJob){spec->args,
                    build,
                    true,
                    {.profile = spec->profile, .sample = spec->sample, spec->step_budget},
                    .listener = listener};
}
