// `warpglass nvcc` takes the place of nvcc in a Makefile or for CMake, and builds for the
// simulator.
#pragma once

#include "base/error.h"

// `words` are nvcc's own arguments, and the list ends with NULL. If the real nvcc is given the job
// and fails, the error has its exit status.
bool nvcc_run(const char *const *words, Error *error);
