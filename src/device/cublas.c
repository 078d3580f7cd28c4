// Only the benchmarks and the self-test want cuBLAS, and only where it is installed. So it is
// loaded by name, in the version that goes with the toolkit that warpglass was built with.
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
    int (*gemm)(void *handle, int transposes_a, int transposes_b, int m, int n, int k,
                const float *alpha, DevicePtr a, int a_type, int a_pitch, DevicePtr b, int b_type,
                int b_pitch, const float *beta, DevicePtr c, int c_type, int c_pitch,
                int compute_type, int algorithm);
};

// Values of cuBLAS's enums. CUBLAS_COMPUTE_32F does not allow TF32, which is a separate compute
// type.
enum { OP_N = 0, R_32F = 0, R_16F = 2, COMPUTE_32F = 68, GEMM_DEFAULT = -1 };

// Returns false if the library lacks one of the functions. ISO C has no cast from dlsym's result to
// a pointer to a function, so each is stored as a `void *`.
static bool look_up_functions(Cublas *cublas, void *library) {
    *(void **)&cublas->create = dlsym(library, "cublasCreate_v2");
    *(void **)&cublas->destroy = dlsym(library, "cublasDestroy_v2");
    *(void **)&cublas->isamin = dlsym(library, "cublasIsamin_v2");
    *(void **)&cublas->set_stream = dlsym(library, "cublasSetStream_v2");
    *(void **)&cublas->gemm = dlsym(library, "cublasGemmEx");
    return cublas->create && cublas->destroy && cublas->isamin && cublas->set_stream &&
           cublas->gemm;
}

static bool start(Cublas *cublas, Error *error) {
    int major_version = CUDA_VERSION / 1000;
    void *library = dlopen(text_format("libcublas.so.%d", major_version).s, RTLD_NOW);
    if (!library)
        return error_set(error, ERROR_UNSUPPORTED, "cuBLAS was not found: %s", dlerror());
    if (!look_up_functions(cublas, library))
        return error_set(error, ERROR_UNSUPPORTED,
                         "this cuBLAS lacks a function that warpglass needs");

    int status = cublas->create(&cublas->handle);
    if (status != 0)
        return error_set(error, ERROR_UNSUPPORTED, "cuBLAS could not start: status %d", status);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    cublas->set_stream(cublas->handle, CU_STREAM_PER_THREAD);
    return true;
}

Cublas *cublas_open(Error *error) {
    Cublas *cublas = memory_alloc(1, sizeof *cublas);
    if (start(cublas, error))
        return cublas;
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

// Starts C = A B, where A is m by k and B is k by n. BLAS matrices are column-major, so cuBLAS sees
// each of ours transposed. Asking it for B times A therefore gives A times B in row-major order.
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
