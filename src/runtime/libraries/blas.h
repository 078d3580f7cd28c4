// The linear algebra behind the calls of cuBLAS. Every one of those is described as a BlasCall,
// which points to the program's memory and owns nothing.
#pragma once

#include "runtime/core/streams.h"

#include <library_types.h>

// A matrix in device memory, column by column. A vector is one row, with its increment as `step`.
typedef struct {
    const char *name; // for messages; NULL if there is no such operand
    const void *start;
    cudaDataType type;
    int rows, columns;  // as it is stored
    int step;           // from one column to the next, in elements; if negative, they run backwards
    bool is_transposed; // the call uses the transpose of what is stored
} BlasMatrix;

// A number that a call takes, which may be on the host or on the device.
typedef struct {
    double value;
    const void *address; // on the device, and then `value` is not used; or NULL
} BlasScalar;

typedef enum {
    BLAS_PRODUCT, // C = alpha A B + beta C
    BLAS_SUM,     // C = alpha A + beta B, or with no B, alpha A + beta C
    BLAS_SCALE,   // C = alpha C, where even a factor of 0 leaves a NaN
    BLAS_SWAP,    // exchanges A and C

    // These give a number as the result, from the vector A.
    BLAS_DOT, // with the vector B
    BLAS_ABSOLUTE_SUM,
    BLAS_NORM,

    // These give the place of the element with the largest or smallest magnitude: an int, from 1.
    BLAS_LARGEST,
    BLAS_SMALLEST,
} BlasJob;

typedef struct {
    BlasJob job;
    cudaDataType type; // of the scalars and the result
    BlasMatrix a, b, c;
    BlasScalar alpha, beta;
    bool uses_tf32;         // a product rounds the floats of A and B to that first
    void *result;           // NULL unless the job gives one
    bool has_device_result; // otherwise it is on the host
} BlasCall;

// Checks the operands of a BlasCall, and does it in a stream. This is a NodeWork, so that a graph
// can keep it.
cudaError_t blas_run(Runtime *runtime, const void *data, StreamHandle stream);
