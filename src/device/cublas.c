#include "device/cublas.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>

// The cuBLAS functions are declared here because a minimal CUDA toolkit lacks their header. Each
// returns 0 on success.
struct Cublas {
    void *handle;
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*isamin)(void *handle, int n, DevicePtr x, int incx, int *index);
    int (*set_stream)(void *handle, CUstream stream);
    int (*gemm)(void *handle, int turns_a, int turns_b, int m, int n, int k, const float *alpha,
                DevicePtr a, int a_type, int a_pitch, DevicePtr b, int b_type, int b_pitch,
                const float *beta, DevicePtr c, int c_type, int c_pitch, int sums, int algorithm);
};

// Values of cuBLAS's enums. CUBLAS_COMPUTE_32F does not allow TF32, which is a separate compute
// type.
enum { OP_N = 0, R_32F = 0, R_16F = 2, COMPUTE_32F = 68, GEMM_DEFAULT = -1 };

Cublas *cublas_open(Error *error) {
    void *library = dlopen(text_format("libcublas.so.%d", CUDA_VERSION / 1000).s, RTLD_NOW);
    if (!library) {
        error_set(error, ERROR_UNSUPPORTED, "cuBLAS was not found: %s", dlerror());
        return NULL;
    }
    Cublas *cublas = memory_alloc(1, sizeof *cublas);
    *(void **)&cublas->create = dlsym(library, "cublasCreate_v2");
    *(void **)&cublas->destroy = dlsym(library, "cublasDestroy_v2");
    *(void **)&cublas->isamin = dlsym(library, "cublasIsamin_v2");
    *(void **)&cublas->set_stream = dlsym(library, "cublasSetStream_v2");
    *(void **)&cublas->gemm = dlsym(library, "cublasGemmEx");
    if (!cublas->create || !cublas->destroy || !cublas->isamin || !cublas->set_stream ||
        !cublas->gemm) {
        error_set(error, ERROR_UNSUPPORTED, "this cuBLAS lacks a function that warpglass needs");
        free(cublas);
        return NULL;
    }
    int status = cublas->create(&cublas->handle);
    if (status == 0) {
        cublas->set_stream(cublas->handle,
                           CU_STREAM_PER_THREAD); // NOLINT(performance-no-int-to-ptr)
        return cublas;
    }
    error_set(error, ERROR_UNSUPPORTED, "cuBLAS could not start: status %d", status);
    free(cublas);
    return NULL;
}

void cublas_close(Cublas *cublas) {
    if (cublas)
        cublas->destroy(cublas->handle);
    free(cublas);
}

bool cublas_isamin(Cublas *cublas, int n, DevicePtr x, int incx, int *index, Error *error) {
    int status = cublas->isamin(cublas->handle, n, x, incx, index);
    return status == 0 || error_set(error, ERROR_GPU, "cublasIsamin failed: status %d", status);
}

// BLAS matrices are column-major, so cuBLAS sees each of ours transposed. Asking it for B times A
// therefore gives A times B in row-major order.
bool cublas_start_product(Cublas *cublas, DevicePtr c, DevicePtr a, DevicePtr b, Dim3 size,
                          bool in_halves, Error *error) {
    int m = size.x;
    int k = size.y;
    int n = size.z;
    int type = in_halves ? R_16F : R_32F;
    int status = cublas->gemm(cublas->handle, OP_N, OP_N, n, m, k, &(float){1}, b, type, n, a, type,
                              k, &(float){0}, c, R_32F, n, COMPUTE_32F, GEMM_DEFAULT);
    return status == 0 ||
           error_set(error, ERROR_UNSUPPORTED, "cublasGemmEx failed: status %d", status);
}
