// Turns a program's spec into the jobs that build and run it for the simulator.
#pragma once

#include "capture/spec.h"
#include "program/build.h"
#include "program/run.h"

// The jobs point into the spec.
BuildJob spec_build_job(const ProgramSpec *spec, Listener listener);
RunJob spec_run_job(const ProgramSpec *spec, const Build *build, Listener listener);
