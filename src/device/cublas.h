// cuBLAS, loaded at run time, as a reference for the kernels.
#pragma once

#include "device/device.h"

typedef struct Cublas Cublas;

// On the GPU that this thread last used. NULL if it is not installed. The caller closes it.
Cublas *cublas_open(Error *error);
void cublas_close(Cublas *cublas);

// The index counts from 1, as BLAS does.
bool cublas_isamin(Cublas *cublas, int n, DevicePtr x, int incx, int *index, Error *error);

// C = A B, for matrices kept by rows, with float sums. `size` is M, K and N. It runs on this
// thread's stream.
bool cublas_start_product(Cublas *cublas, DevicePtr c, DevicePtr a, DevicePtr b, Dim3 size,
                          bool in_halves, Error *error);
