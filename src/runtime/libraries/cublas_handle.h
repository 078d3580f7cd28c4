// A cuBLAS handle, and the way in which each of cuBLAS's routines does its work through one. The
// program creates and destroys handles.
#pragma once

#include "runtime/libraries/blas.h"
#include "runtime/libraries/blas_rules.h"
#include "runtime/native/exports.h"

#define CUBLAS_CALL EXPORT
#include "runtime/libraries/cublas_v2.h"

// `m` and `n` are the rows and columns of the matrix as the routine uses it, after any transpose.
static inline BlasMatrix blas_matrix(const char *name, const void *start, cudaDataType type,
                                     cublasOperation_t op, int m, int n, int leading_dimension) {
    bool is_transposed = op != CUBLAS_OP_N;
    return (BlasMatrix){
        .name = name,
        .start = start,
        .type = type,
        .rows = is_transposed ? n : m,
        .columns = is_transposed ? m : n,
        .step = leading_dimension,
        .is_transposed = is_transposed,
    };
}

// Checks a handle and then a routine's rules, and reports the first that fails.
cublasStatus_t cublas_handle_check(cublasHandle_t handle, BlasRules rules);

// Whether a valid handle's math mode lets products of floats use tensor cores.
bool cublas_handle_allows_tensor_cores(cublasHandle_t handle);

// Does a call in the handle's stream. `alpha` and `beta` are the program's pointers to the scalars,
// on the host or on the device as the handle says. Where one is NULL, the value in `call` is used.
cublasStatus_t cublas_handle_submit(cublasHandle_t handle, BlasCall call, const void *alpha,
                                    const void *beta);
