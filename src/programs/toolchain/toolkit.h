// The CUDA toolkit that compiles users' programs: where it is, and what it can compile for.
#pragma once

#include "base/error.h"
#include "base/path.h"

// `chosen` is the path that the user gave, or NULL.
bool toolkit_find_nvcc(const char *chosen, Path *nvcc, Error *error);

// Lowers a card's generation, such as 120 for sm_120, to the newest that this nvcc knows. The
// card's driver then compiles the PTX. It fails if the card is older than all that nvcc knows.
bool toolkit_fit_generation(const char *nvcc, int *generation, Error *error);

// The folder in which NVIDIA's wheels keep their libraries. Their nvcc looks only in lib64.
Path toolkit_libraries(const char *nvcc);
