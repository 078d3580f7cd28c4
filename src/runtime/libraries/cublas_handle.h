// A cuBLAS handle, and the way in which each of cuBLAS's routines does its work through one. The
// program creates and destroys handles.
#pragma once

#include "runtime/libraries/blas.h"
#include "runtime/native/exports.h"

#define CUBLAS_CALL EXPORT
#include "runtime/libraries/cublas_v2.h"

// Checks a call, and does it in the handle's stream. `alpha` and `beta` are the program's pointers
// to the scalars, on the host or on the device as the handle says. Where one is NULL, the value in
// `call` is used. A matrix with a negative number of rows or columns is reported as invalid.
cublasStatus_t cublas_handle_submit(cublasHandle_t handle, BlasCall call, const void *alpha,
                                    const void *beta);
