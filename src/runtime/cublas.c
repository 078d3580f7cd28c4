// The calls of cuBLAS. Each checks its arguments, and describes its work as a BlasCall.
#include "runtime/blas.h"
#include "runtime/graphs.h"
#include "runtime/guard.h"

#define CUBLAS_CALL EXPORT
#include "runtime/libraries/cublas_v2.h"

#include <stdlib.h>

struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointers;
    cublasMath_t math;
};

static cublasStatus_t status_of(cudaError_t error) {
    return !error                           ? CUBLAS_STATUS_SUCCESS
           : error == cudaErrorInvalidValue ? CUBLAS_STATUS_INVALID_VALUE
                                            : CUBLAS_STATUS_EXECUTION_FAILED;
}

#define WITH_HANDLE(action)                                                                        \
    return handle ? ((void)(action), CUBLAS_STATUS_SUCCESS) : CUBLAS_STATUS_NOT_INITIALIZED

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    WITH_HANDLE(*handle = memory_alloc(1, sizeof **handle));
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    WITH_HANDLE((free(handle), cudaDeviceSynchronize()));
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    WITH_HANDLE(handle->stream = stream);
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream) {
    WITH_HANDLE(*stream = handle->stream);
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
    WITH_HANDLE(handle->pointers = mode);
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    WITH_HANDLE(handle->math = mode);
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode) {
    WITH_HANDLE(*mode = handle->math);
}

const char *cublasGetStatusName(cublasStatus_t status) {
    return status == CUBLAS_STATUS_SUCCESS           ? "CUBLAS_STATUS_SUCCESS"
           : status == CUBLAS_STATUS_NOT_INITIALIZED ? "CUBLAS_STATUS_NOT_INITIALIZED"
           : status == CUBLAS_STATUS_INVALID_VALUE   ? "CUBLAS_STATUS_INVALID_VALUE"
           : status == CUBLAS_STATUS_MAPPING_ERROR   ? "CUBLAS_STATUS_MAPPING_ERROR"
                                                     : "CUBLAS_STATUS_EXECUTION_FAILED";
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return cublasGetStatusName(status);
}

static cublasStatus_t move(int m, int n, int size, const void *from, int from_step, void *to,
                           int to_step, enum cudaMemcpyKind kind) {
    if (MIN(m, n) < 0 || MIN(size, MIN(from_step, to_step)) < 1)
        return CUBLAS_STATUS_INVALID_VALUE;
    size_t each = (size_t)size;
    return cudaMemcpy2D(to, each * (size_t)to_step, from, each * (size_t)from_step,
                        each * (size_t)m, (size_t)n, kind)
               ? CUBLAS_STATUS_MAPPING_ERROR
               : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMatrix(int m, int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return move(m, n, size, from, from_step, to, to_step, cudaMemcpyHostToDevice);
}

cublasStatus_t cublasGetMatrix(int m, int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return move(m, n, size, from, from_step, to, to_step, cudaMemcpyDeviceToHost);
}

cublasStatus_t cublasSetVector(int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return cublasSetMatrix(1, n, size, from, from_step, to, to_step);
}

cublasStatus_t cublasGetVector(int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return cublasGetMatrix(1, n, size, from, from_step, to, to_step);
}

// `m` and `n` are its sides as the call uses it. A leading dimension that is too small shows as a
// negative number of rows.
static BlasMatrix matrix(const char *name, const void *start, cudaDataType type,
                         cublasOperation_t op, int m, int n, int step) {
    int rows = op ? n : m;
    return (BlasMatrix){
        .name = name,
        .start = start,
        .type = type,
        .rows = step < MAX(rows, 1) ? -1 : rows,
        .columns = op ? m : n,
        .step = step,
        .is_transposed = op != CUBLAS_OP_N,
    };
}

static BlasMatrix row(const char *name, const void *start, cudaDataType type, int n, int step) {
    return (BlasMatrix){
        .name = name, .start = start, .type = type, .rows = 1, .columns = MAX(n, 0), .step = step};
}

static BlasMatrix column(const char *name, const void *start, cudaDataType type, int n, int step) {
    return (BlasMatrix){.name = name,
                        .start = start,
                        .type = type,
                        .rows = step ? 1 : -1,
                        .columns = n,
                        .step = step,
                        .is_transposed = true};
}

// `given` is the program's pointer. If that is NULL, the scalar keeps its value.
static bool take_scalar(cublasHandle_t handle, const void *given, cudaDataType type,
                        BlasScalar *scalar) {
    if (given && handle->pointers == CUBLAS_POINTER_MODE_DEVICE)
        scalar->address = given;
    else if (given && sim_is_host_address((uintptr_t)given))
        scalar->value = blas_read(given, type);
    return !given || scalar->address || sim_is_host_address((uintptr_t)given);
}

static cudaError_t submit_to(Runtime *runtime, cublasHandle_t handle, BlasCall *call,
                             const void *alpha, const void *beta) {
    const BlasMatrix *operands[] = {&call->a, &call->b, &call->c};
    guard_lift(runtime);
    for (int i = 0; i < COUNT_OF(operands); i++) {
        if (operands[i]->name && !blas_type_bytes(operands[i]->type))
            runtime_refuse(runtime, "cuBLAS with integers, complex numbers or 8-bit floats");
        if (MIN(operands[i]->rows, operands[i]->columns) < 0)
            return runtime_blame(runtime,
                                 text_format("The sizes of %s are invalid.", operands[i]->name).s,
                                 "cuBLAS stores a matrix column by column: its leading dimension "
                                 "must be at least its number of rows, before any transpose.");
    }
    call->has_device_result = call->result && handle->pointers == CUBLAS_POINTER_MODE_DEVICE;
    if (!take_scalar(handle, alpha, call->type, &call->alpha) ||
        !take_scalar(handle, beta, call->type, &call->beta) ||
        (!call->has_device_result && !sim_is_host_address((uintptr_t)call->result)))
        return runtime_blame(
            runtime, "A scalar or the result is on the device, but cuBLAS expects it on the host.",
            "Pass the address of a host variable, or call cublasSetPointerMode first.");
    return graphs_capture(runtime, handle->stream, blas_run, call, sizeof *call)
               ? cudaSuccess
               : blas_run(runtime, call, handle->stream);
}

// A failure of cuBLAS is not kept for cudaGetLastError.
static cublasStatus_t submit(cublasHandle_t handle, BlasCall call, const void *alpha,
                             const void *beta) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    Runtime *runtime = runtime_enter();
    cudaError_t result = runtime_lasting_error(runtime)
                             ? runtime->sticky
                             : submit_to(runtime, handle, &call, alpha, beta);
    runtime_leave(runtime, cudaSuccess);
    return status_of(result);
}

cublasStatus_t cublasGemmEx(CUBLAS_GEMM_EX(cublasComputeType_t)) {
    (void)algorithm;
    cudaDataType type = compute <= CUBLAS_COMPUTE_16F_PEDANTIC ? CUDA_R_16F
                        : compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC
                            ? CUDA_R_64F
                            : CUDA_R_32F;
    return submit(handle,
                  (BlasCall){
                      .job = BLAS_PRODUCT,
                      .type = type,
                      .a = matrix("matrix A", a, typea, opa, m, k, lda),
                      .b = matrix("matrix B", b, typeb, opb, k, n, ldb),
                      .c = matrix("matrix C", c, typec, CUBLAS_OP_N, m, n, ldc),
                  },
                  alpha, beta);
}

// Reads a pointer from an array of them on the device. NULL if that fails.
static void *pointer_at(const void *array, int index) {
    Runtime *runtime = runtime_enter();
    void *pointer = NULL;
    const void *bytes = sim_memory_bytes(
        runtime->memory, (uintptr_t)array + (size_t)index * sizeof pointer, sizeof pointer);
    guard_lift(runtime);
    if (bytes)
        memcpy(&pointer, bytes, sizeof pointer);
    runtime_leave(runtime, cudaSuccess);
    return pointer;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type
#define PRODUCTS(T, gemm, Letter, TYPE, COMPUTE)                                                   \
    cublasStatus_t gemm(CUBLAS_GEMM(T)) {                                                          \
        return cublasGemmEx(handle, opa, opb, m, n, k, alpha, a, TYPE, lda, b, TYPE, ldb, beta, c, \
                            TYPE, ldc, COMPUTE, CUBLAS_GEMM_DEFAULT);                              \
    }                                                                                              \
    cublasStatus_t cublas##Letter##gemmStridedBatched(CUBLAS_STRIDED(T)) {                         \
        cublasStatus_t status = CUBLAS_STATUS_SUCCESS;                                             \
        for (int i = 0; i < count && !status; i++)                                                 \
            status = gemm(handle, opa, opb, m, n, k, alpha, a + i * stridea, lda, b + i * strideb, \
                          ldb, beta, c + i * stridec, ldc);                                        \
        return status;                                                                             \
    }                                                                                              \
    cublasStatus_t cublas##Letter##gemmBatched(CUBLAS_BATCHED(T)) {                                \
        cublasStatus_t status = CUBLAS_STATUS_SUCCESS;                                             \
        for (int i = 0; i < count && !status; i++)                                                 \
            status = gemm(handle, opa, opb, m, n, k, alpha, pointer_at(a, i), lda,                 \
                          pointer_at(b, i), ldb, beta, pointer_at(c, i), ldc);                     \
        return status;                                                                             \
    }

#define X(TYPE) row("vector x", x, TYPE, n, incx)
#define Y(TYPE) row("vector y", y, TYPE, n, incy)
#define FORWARD_X(TYPE) row("vector x", x, TYPE, incx > 0 ? n : 0, incx)
#define REDUCTION(name, T, Result, TYPE, JOB)                                                      \
    cublasStatus_t name(CUBLAS_X(T), Result *result) {                                             \
        return submit(handle, (BlasCall){JOB, TYPE, FORWARD_X(TYPE), .result = result}, NULL,      \
                      NULL);                                                                       \
    }

#define REAL_CALLS(T, Letter, letter, TYPE, COMPUTE)                                               \
    REDUCTION(cublasI##letter##amax, T, int, TYPE, BLAS_LARGEST)                                   \
    REDUCTION(cublasI##letter##amin, T, int, TYPE, BLAS_SMALLEST)                                  \
    REDUCTION(cublas##Letter##asum, T, T, TYPE, BLAS_ABSOLUTE_SUM)                                 \
    REDUCTION(cublas##Letter##nrm2, T, T, TYPE, BLAS_NORM)                                         \
    cublasStatus_t cublas##Letter##dot(CUBLAS_X(T), const T *y, int incy, T *result) {             \
        return submit(handle, (BlasCall){BLAS_DOT, TYPE, X(TYPE), Y(TYPE), .result = result},      \
                      NULL, NULL);                                                                 \
    }                                                                                              \
    cublasStatus_t cublas##Letter##copy(CUBLAS_X(T), T *y, int incy) {                             \
        return submit(handle, (BlasCall){BLAS_SUM, TYPE, X(TYPE), .c = Y(TYPE), {1}}, NULL, NULL); \
    }                                                                                              \
    cublasStatus_t cublas##Letter##swap(cublasHandle_t handle, int n, T *x, int incx, T *y,        \
                                        int incy) {                                                \
        return submit(handle, (BlasCall){BLAS_SWAP, TYPE, X(TYPE), .c = Y(TYPE)}, NULL, NULL);     \
    }                                                                                              \
    cublasStatus_t cublas##Letter##scal(cublasHandle_t handle, int n, const T *alpha, T *x,        \
                                        int incx) {                                                \
        return submit(handle, (BlasCall){BLAS_SUM, TYPE, FORWARD_X(TYPE), .c = FORWARD_X(TYPE)},   \
                      alpha, NULL);                                                                \
    }                                                                                              \
    cublasStatus_t cublas##Letter##axpy(CUBLAS_AXPY(T)) {                                          \
        return submit(handle, (BlasCall){BLAS_SUM, TYPE, X(TYPE), .c = Y(TYPE), .beta = {1}},      \
                      alpha, NULL);                                                                \
    }                                                                                              \
    cublasStatus_t cublas##Letter##gemv(CUBLAS_GEMV(T)) {                                          \
        int height = op ? n : m, width = op ? m : n;                                               \
        return submit(handle,                                                                      \
                      (BlasCall){BLAS_PRODUCT, TYPE,                                               \
                                 matrix("matrix A", a, TYPE, op, height, width, lda),              \
                                 column("vector x", x, TYPE, width, incx),                         \
                                 column("vector y", y, TYPE, height, incy)},                       \
                      alpha, beta);                                                                \
    }                                                                                              \
    cublasStatus_t cublas##Letter##ger(CUBLAS_GER(T)) {                                            \
        return submit(handle,                                                                      \
                      (BlasCall){BLAS_PRODUCT, TYPE, column("vector x", x, TYPE, m, incx),         \
                                 Y(TYPE), matrix("matrix A", a, TYPE, CUBLAS_OP_N, m, n, lda),     \
                                 .beta = {1}},                                                     \
                      alpha, NULL);                                                                \
    }                                                                                              \
    cublasStatus_t cublas##Letter##geam(CUBLAS_GEAM(T)) {                                          \
        return submit(handle,                                                                      \
                      (BlasCall){BLAS_SUM, TYPE, matrix("matrix A", a, TYPE, opa, m, n, lda),      \
                                 matrix("matrix B", b, TYPE, opb, m, n, ldb),                      \
                                 matrix("matrix C", c, TYPE, CUBLAS_OP_N, m, n, ldc)},             \
                      alpha, beta);                                                                \
    }                                                                                              \
    PRODUCTS(T, cublas##Letter##gemm, Letter, TYPE, COMPUTE)
// NOLINTEND(bugprone-macro-parentheses)

REAL_CALLS(float, S, s, CUDA_R_32F, CUBLAS_COMPUTE_32F)
REAL_CALLS(double, D, d, CUDA_R_64F, CUBLAS_COMPUTE_64F)
PRODUCTS(CublasHalf, cublasHgemm, H, CUDA_R_16F, CUBLAS_COMPUTE_16F)
