#include "device/cublas.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>

// Its header is no part of a small toolkit. Each call returns 0 on success.
struct Cublas {
    void *handle;
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*isamin)(void *handle, int n, DevicePtr x, int incx, int *index);
};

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
    int status = cublas->create(&cublas->handle);
    if (status == 0)
        return cublas;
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
