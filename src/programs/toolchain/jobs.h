// Turns a spec into the jobs that build its program and run it in the simulator. The jobs point
// into the spec, which must outlast them.
#pragma once

#include "programs/capture/spec.h"
#include "programs/toolchain/run.h"

BuildJob spec_build_job(const ProgramSpec *spec, Listener listener);

// Returns the job of a plain run. The caller adds any checks or captures to its `config`.
RunJob spec_run_job(const ProgramSpec *spec, const Build *build, Listener listener);
