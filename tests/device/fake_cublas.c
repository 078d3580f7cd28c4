// A stand-in for cuBLAS, on the memory of fake_cuda.c. It follows BLAS's definitions, in which
// matrices are kept by columns and indices count from 1.
#include "base/half.h"
#include "device/driver.h"

// These have the values of cuBLAS's own constants, whose header the build does without.
enum { R_32F = 0, R_16F = 2, COMPUTE_32F = 68 };
enum { SUCCESS = 0, NOT_SUPPORTED = 15 };

// Reads a float or a half from the device's memory.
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
    return SUCCESS;
}

int cublasDestroy_v2(void *handle) {
    return SUCCESS;
}

int cublasSetStream_v2(void *handle, CUstream stream) {
    return SUCCESS;
}

int cublasIsamin_v2(void *handle, int n, CUdeviceptr x, int incx, int *index) {
    int least = 0;
    for (int i = 1; i < n; i++)
        if (fabsf(element(x, R_32F, i * incx)) < fabsf(element(x, R_32F, least * incx)))
            least = i;
    *index = least + 1;
    return SUCCESS;
}

// Computes C = alpha * A * B, in floats. That is the only form that warpglass asks for.
int cublasGemmEx(void *handle, int transposes_a, int transposes_b, int m, int n, int k,
                 const float *alpha, CUdeviceptr a, int a_type, int a_pitch, CUdeviceptr b,
                 int b_type, int b_pitch, const float *beta, CUdeviceptr c, int c_type, int c_pitch,
                 int compute_type, int algorithm) {
    if (transposes_a || transposes_b || *beta != 0 || c_type != R_32F ||
        compute_type != COMPUTE_32F)
        return NOT_SUPPORTED;

    for (int col = 0; col < n; col++)
        for (int row = 0; row < m; row++) {
            float sum = 0;
            for (int i = 0; i < k; i++)
                sum += *alpha * element(a, a_type, i * a_pitch + row) *
                       element(b, b_type, col * b_pitch + i);

            CUdeviceptr address = c + sizeof sum * (size_t)(col * c_pitch + row);
            cuMemcpyHtoDAsync(address, &sum, sizeof sum, NULL);
        }
    return SUCCESS;
}
// NOLINTEND(misc-unused-parameters)
