// The linear algebra behind the calls of cuBLAS. It works in doubles, and rounds each result once.
#pragma once

#include "runtime/runtime.h"

#include <library_types.h>

// A matrix in device memory, column by column. A vector is one row, with its increment as `step`.
typedef struct {
    const char *name; // for messages; NULL if there is no such operand
    const void *start;
    cudaDataType type;
    int rows, columns;
    int step;           // from one column to the next, in elements; if negative, they run backwards
    bool is_transposed; // the call uses the transpose of what is stored
} BlasMatrix;

// A number that a call takes or gives, which may be on the host or on the device.
typedef struct {
    double value;
    const void *address; // on the device, and then `value` is not used; or NULL
} BlasScalar;

typedef enum {
    BLAS_PRODUCT, // C = alpha A B + beta C
    BLAS_SUM,     // C = alpha A + beta B, or with no B, alpha A + beta C
    BLAS_SWAP,    // A and C
    BLAS_DOT,     // this and the rest give a number, from A or from A and B
    BLAS_ABSOLUTE_SUM,
    BLAS_NORM,
    BLAS_LARGEST, // its place, from 1, as an int
    BLAS_SMALLEST,
} BlasJob;

typedef struct {
    BlasJob job;
    cudaDataType type; // of the scalars
    BlasMatrix a, b, c;
    BlasScalar alpha, beta;
    void *result;
    bool has_device_result;
} BlasCall;

// 0 for a type that is not supported.
size_t blas_type_bytes(cudaDataType type);
double blas_read(const void *bytes, cudaDataType type);

// Does a BlasCall in a stream. It is a NodeWork, so a graph can keep it.
cudaError_t blas_run(Runtime *runtime, const void *call, cudaStream_t stream);
