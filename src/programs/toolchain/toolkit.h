// The CUDA toolkit that compiles users' programs: where it is, and what it can compile for.
#pragma once

#include "base/error.h"
#include "base/path.h"

// Finds nvcc. `chosen` is the path that the user gave, or NULL to look in the usual places.
bool toolkit_find_nvcc(const char *chosen, Path *nvcc, Error *error);

// Lowers a GPU's generation, such as 120 for sm_120, to the newest that this nvcc knows. The GPU's
// driver then compiles the PTX. This fails if the GPU is older than all that nvcc knows.
bool toolkit_fit_generation(const char *nvcc, int *generation, Error *error);

// Returns the folder in which NVIDIA's Python wheels keep their libraries. The nvcc of those wheels
// does not find them by itself, since it looks only in lib64.
Path toolkit_libraries(const char *nvcc);
