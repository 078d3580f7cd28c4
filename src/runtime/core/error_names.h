// The names and descriptions of CUDA's errors. The strings are static.
#pragma once

#include <driver_types.h>

// These return what cudaGetErrorName and cudaGetErrorString do.
const char *error_names_symbol(cudaError_t error);
const char *error_names_description(cudaError_t error);
