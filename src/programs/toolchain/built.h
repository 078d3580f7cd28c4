// Programs that a Makefile or CMake builds with `warpglass nvcc`, one object at a time. Such a
// program carries its own PTX, so it can later be checked with no compiler.
#pragma once

#include "programs/toolchain/build.h"

// The name of the stand-in runtime's shared library in the folder of libraries.
#define BUILT_RUNTIME_NAME "runtime.so"

// Copies a build's object to `output`. If the build has a module, the copy also gets its PTX.
bool built_write_object(const Build *build, const char *output, Error *error);

// Gives the path of the *folder of libraries* in the cache, and makes it if need be. A linker that
// is given this folder finds the stand-in runtime under the names of NVIDIA's libraries.
bool built_prepare_libraries(const char *nvcc, Path *folder, Error *error);

// Unpacks the modules of a program, so that it can be run like any other build. The caller frees
// the build, after a failure too.
bool built_open(const char *program, Build *build, Error *error);
