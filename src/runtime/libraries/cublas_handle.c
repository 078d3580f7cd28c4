// A handle holds the settings that the routines share. Its stream and its pointer mode matter here.
// Its math mode is only stored, since all the arithmetic is done in doubles. This file also has
// cuBLAS's other helpers: the names of statuses, and copies of vectors and matrices.
#include "runtime/libraries/cublas_handle.h"

#include "runtime/core/dispatch.h"
#include "runtime/libraries/matrices.h"
#include "runtime/native/entry.h"
#include "runtime/native/threads.h"

#include <stdlib.h>

struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
};

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = memory_alloc(1, sizeof **handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    free(handle);
    cudaDeviceSynchronize();
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *stream = handle->stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    handle->pointer_mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    handle->math_mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *mode = handle->math_mode;
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusName(cublasStatus_t status) {
    switch (status) {
    case CUBLAS_STATUS_SUCCESS: return "CUBLAS_STATUS_SUCCESS";
    case CUBLAS_STATUS_NOT_INITIALIZED: return "CUBLAS_STATUS_NOT_INITIALIZED";
    case CUBLAS_STATUS_INVALID_VALUE: return "CUBLAS_STATUS_INVALID_VALUE";
    case CUBLAS_STATUS_MAPPING_ERROR: return "CUBLAS_STATUS_MAPPING_ERROR";
    default: return "CUBLAS_STATUS_EXECUTION_FAILED";
    }
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return cublasGetStatusName(status);
}

// Copies `n` columns of `m` elements of `size` bytes. The steps between columns count elements.
static cublasStatus_t copy_matrix(int m, int n, int size, const void *from, int from_step, void *to,
                                  int to_step, enum cudaMemcpyKind kind) {
    if (m < 0 || n < 0 || size < 1 || from_step < 1 || to_step < 1)
        return CUBLAS_STATUS_INVALID_VALUE;

    size_t each = (size_t)size;
    cudaError_t error = cudaMemcpy2D(to, each * (size_t)to_step, from, each * (size_t)from_step,
                                     each * (size_t)m, (size_t)n, kind);
    return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMatrix(int m, int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return copy_matrix(m, n, size, from, from_step, to, to_step, cudaMemcpyHostToDevice);
}

cublasStatus_t cublasGetMatrix(int m, int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return copy_matrix(m, n, size, from, from_step, to, to_step, cudaMemcpyDeviceToHost);
}

cublasStatus_t cublasSetVector(int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return cublasSetMatrix(1, n, size, from, from_step, to, to_step);
}

cublasStatus_t cublasGetVector(int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return cublasGetMatrix(1, n, size, from, from_step, to, to_step);
}

static cudaError_t check_matrices(Runtime *runtime, const BlasCall *call) {
    const BlasMatrix *matrices[] = {&call->a, &call->b, &call->c};
    for (int i = 0; i < COUNT_OF(matrices); i++) {
        const BlasMatrix *matrix = matrices[i];
        if (matrix->name && !matrices_type_bytes(matrix->type))
            runtime_refuse(runtime, "cuBLAS with integers, complex numbers or 8-bit floats");
        if (matrix->rows < 0 || matrix->columns < 0)
            return runtime_blame(runtime,
                                 text_format("The sizes of %s are invalid.", matrix->name).s,
                                 "cuBLAS stores a matrix column by column: its leading dimension "
                                 "must be at least its number of rows, before any transpose.");
    }
    return cudaSuccess;
}

// NULL counts as being on the host.
static bool is_on_host(const void *pointer) {
    return sim_is_host_address(as_address(pointer));
}

// Completes a call with the program's scalars. Those on the host are read now, and those on the
// device only when the call runs, which in a graph is later.
static cudaError_t take_scalars(const Runtime *runtime, cublasHandle_t handle, BlasCall *call,
                                const void *alpha, const void *beta) {
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
        call->alpha.address = alpha;
        call->beta.address = beta;
        call->has_device_result = call->result != NULL;
        return cudaSuccess;
    }
    if (!is_on_host(alpha) || !is_on_host(beta) || !is_on_host(call->result))
        return runtime_blame(
            runtime, "A scalar or the result is on the device, but cuBLAS expects it on the host.",
            "Pass the address of a host variable, or call cublasSetPointerMode first.");

    runtime_lift_guard(runtime); // they may be in managed memory
    if (alpha)
        call->alpha.value = matrices_read(alpha, call->type);
    if (beta)
        call->beta.value = matrices_read(beta, call->type);
    return cudaSuccess;
}

static cublasStatus_t status_of(cudaError_t error) {
    switch (error) {
    case cudaSuccess: return CUBLAS_STATUS_SUCCESS;
    case cudaErrorInvalidValue: return CUBLAS_STATUS_INVALID_VALUE;
    default: return CUBLAS_STATUS_EXECUTION_FAILED;
    }
}

// Checks a routine's call under the runtime's lock, and does it in the handle's stream, or adds it
// to the graph that is being captured there.
cublasStatus_t cublas_handle_submit(cublasHandle_t handle, BlasCall call, const void *alpha,
                                    const void *beta) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;

    Runtime *runtime = entry_begin();
    cudaError_t error = entry_sticky_error();
    if (!error)
        error = check_matrices(runtime, &call);
    if (!error)
        error = take_scalars(runtime, handle, &call, alpha, beta);
    if (!error)
        error = dispatch_work(runtime, threads_stream(runtime, handle->stream), blas_run, &call,
                              sizeof call);

    entry_end(cudaSuccess); // a failure of cuBLAS is not kept for cudaGetLastError
    return status_of(error);
}
