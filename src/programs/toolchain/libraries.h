// The *folder of libraries*, with which `warpglass nvcc` builds. A linker that is given this folder
// finds the stand-in runtime under the names of NVIDIA's libraries. The folder is in the cache.
#pragma once

#include "base/error.h"
#include "base/path.h"

// Two of its files: the stand-in runtime, and a header that has warpglass start a program.
#define LIBRARIES_RUNTIME "runtime.so"
#define LIBRARIES_HEADER "restart.h"

// Returns the name of this version's folder, without the cache's path.
Path libraries_name(void);

// Gives the folder's path, and makes the folder if need be.
bool libraries_prepare(const char *nvcc, Path *folder, Error *error);
