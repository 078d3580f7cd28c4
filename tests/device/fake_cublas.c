// A stand-in for cuBLAS, on the memory of fake_cuda.c. It follows BLAS's definitions, in which
// matrices are kept by columns and indices count from 1.
#include "base/half.h"
#include "device/driver.h"

enum { R_32F = 0, R_16F = 2, COMPUTE_32F = 68, NOT_SUPPORTED = 15 };

static float element(CUdeviceptr matrix, int type, int64_t index) {
    union {
        float single;
        uint16_t half;
    } value;
    size_t bytes = type == R_16F ? sizeof value.half : sizeof value.single;
    cuMemcpyDtoHAsync(&value, matrix + (size_t)index * bytes, bytes, NULL);
    return type == R_16F ? half_to_float(value.half) : value.single;
}

// NOLINTBEGIN(misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

int cublasCreate_v2(void **handle) {
    *handle = NULL;
    return 0;
}

int cublasDestroy_v2(void *handle) {
    return 0;
}

int cublasSetStream_v2(void *handle, CUstream stream) {
    return 0;
}

int cublasIsamin_v2(void *handle, int n, CUdeviceptr x, int incx, int *index) {
    int least = 0;
    for (int i = 1; i < n; i++)
        least =
            fabsf(element(x, R_32F, i * incx)) < fabsf(element(x, R_32F, least * incx)) ? i : least;
    *index = least + 1;
    return 0;
}

int cublasGemmEx(void *handle, int turns_a, int turns_b, int m, int n, int k, const float *alpha,
                 CUdeviceptr a, int a_type, int a_pitch, CUdeviceptr b, int b_type, int b_pitch,
                 const float *beta, CUdeviceptr c, int c_type, int c_pitch, int sums,
                 int algorithm) {
    if (turns_a || turns_b || *beta != 0 || c_type != R_32F || sums != COMPUTE_32F)
        return NOT_SUPPORTED;
    for (int col = 0; col < n; col++)
        for (int row = 0; row < m; row++) {
            float sum = 0;
            for (int i = 0; i < k; i++)
                sum += *alpha * element(a, a_type, i * a_pitch + row) *
                       element(b, b_type, col * b_pitch + i);
            cuMemcpyHtoDAsync(c + sizeof sum * (size_t)(col * c_pitch + row), &sum, sizeof sum,
                              NULL);
        }
    return 0;
}
// NOLINTEND(misc-unused-parameters)
