// Programs that `warpglass nvcc` has built. Each object has its PTX in a section of its own, which
// the linker carries into the program. The program needs a runtime, which stays in a folder of the
// cache.
#pragma once

#include "programs/toolchain/build.h"

// Copies a build's object to `output`, and adds its module, if it has one.
bool built_write_object(const Build *build, const char *output, Error *error);

// Makes the runtime's folder, if need be. A linker that is given this folder finds the stand-in
// runtime in place of NVIDIA's libraries.
bool built_prepare_libraries(const char *nvcc, Path *folder, Error *error);
#define BUILT_RUNTIME_NAME "runtime.so"

// Unpacks a program's modules, so that it can be run like any other build.
bool built_open(const char *program, Build *build, Error *error);
