// Turns a spec into the jobs that build its program and run it in the simulator.
#pragma once

#include "programs/capture/spec.h"
#include "programs/toolchain/run.h"

BuildJob spec_build_job(const ProgramSpec *spec, Listener listener);
RunJob spec_run_job(const ProgramSpec *spec, const Build *build, Listener listener);
