// A *spec* names a user's program and its options, and the jobs to build and to run it are made
// from that. Its *profile* is the GPU that the simulator imitates. It decides both the architecture
// that the program is compiled for and the properties that the runtime reports, so the two agree.
#include "programs/toolchain/jobs.h"

#include "analysis/timing/occupancy.h"

BuildJob spec_build_job(const ProgramSpec *spec, Listener listener) {
    GpuInfo gpu = occupancy_profile(spec->profile);
    return (BuildJob){
        .args = spec->args,
        .nvcc = *spec->nvcc.s ? spec->nvcc.s : NULL,
        .generation = 10 * gpu.major + gpu.minor,
        .is_simulated = true,
        .listener = listener,
    };
}

RunJob spec_run_job(const ProgramSpec *spec, const Build *build, Listener listener) {
    return (RunJob){
        .args = spec->args,
        .build = build,
        .is_simulated = true,
        .config =
            {
                .profile = spec->profile,
                .sample = spec->sample,
                .step_budget = spec->step_budget,
            },
        .listener = listener,
    };
}
