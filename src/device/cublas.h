// cuBLAS, loaded at run time, as a reference for the kernels.
#pragma once

#include "device/device.h"

typedef struct Cublas Cublas;

// Opens cuBLAS on the GPU that this thread last used. Returns NULL if cuBLAS is not installed or
// cannot start. The caller closes it.
Cublas *cublas_open(Error *error);
void cublas_close(Cublas *cublas);

// Finds the element with the least absolute value. `index` counts from 1, as in BLAS.
bool cublas_isamin(Cublas *cublas, int n, DevicePtr x, int incx, int *index, Error *error);

// Starts C = A B on this thread's stream, for row-major matrices, accumulating in float. `size` is
// M, K and N.
bool cublas_start_product(Cublas *cublas, DevicePtr c, DevicePtr a, DevicePtr b, Dim3 size,
                          bool in_halves, Error *error);
