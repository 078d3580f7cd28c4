// Runs a program in the simulator although it was linked with NVIDIA's shared libraries, as it is
// by g++ or by CMake's CUDA::cudart. Its objects must be from `warpglass nvcc`.
#pragma once

#include "programs/toolchain/cache.h"

// If any of a program's images calls NVIDIA's shared libraries, this puts what replaces them in the
// folder of its build. `nvcc` may be NULL, to look for one.
bool preload_prepare(const Cache *cache, const Words *images, const char *nvcc, const Path *folder,
                     Error *error);

// The variables of the environment, as "NAME=VALUE", with which to start a program.
typedef struct {
    const char *libraries, *search_path; // NULL if the program needs none
} PreloadVariables;

// Returns the variables for the build in a folder. Their text is in the arena.
PreloadVariables preload_variables(const Path *folder, Arena *arena);
