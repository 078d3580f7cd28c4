// Programs that a Makefile or CMake builds with `warpglass nvcc`, one object at a time. Such a
// program carries its own PTX, so it can later be checked without compiling it again.
#pragma once

#include "programs/toolchain/build.h"

// Copies a build's object to `output`. If the build has a module, the copy also gets its PTX.
bool built_write_object(const Build *build, const char *output, Error *error);

// Unpacks the modules of the job's program, so that it can be run like any other build. The caller
// frees the build, after a failure too.
bool built_open(const BuildJob *job, Build *build, Error *error);
