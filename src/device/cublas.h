// cuBLAS, loaded at run time, as a reference for the kernels.
#pragma once

#include "device/device.h"

typedef struct Cublas Cublas;

// On the GPU that this thread last used. NULL if it is not installed. The caller closes it.
Cublas *cublas_open(Error *error);
void cublas_close(Cublas *cublas);

// The index counts from 1, as BLAS does.
bool cublas_isamin(Cublas *cublas, int n, DevicePtr x, int incx, int *index, Error *error);
