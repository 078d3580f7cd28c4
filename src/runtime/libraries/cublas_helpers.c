// The calls of cuBLAS that need no handle: the names of its statuses, and its copies of vectors and
// matrices, which are copies of rows under other names.
#include "runtime/core/copies.h"
#include "runtime/libraries/cublas_handle.h"
#include "runtime/native/entry.h"
#include "runtime/native/threads.h"

typedef struct {
    const char *symbol, *description;
} NamedStatus;

// clang-format off
#define NAMED(status, words) [status] = {.symbol = #status, .description = (words)}
// clang-format on

// The descriptions are those that cuBLAS gives, since programs print them.
static const NamedStatus named_statuses[] = {
    NAMED(CUBLAS_STATUS_SUCCESS, "success"),
    NAMED(CUBLAS_STATUS_NOT_INITIALIZED, "the library was not initialized"),
    NAMED(CUBLAS_STATUS_ALLOC_FAILED, "the resource allocation failed"),
    NAMED(CUBLAS_STATUS_INVALID_VALUE,
          "an unsupported value or parameter was passed to the function"),
    NAMED(CUBLAS_STATUS_ARCH_MISMATCH,
          "the function requires an architectural feature absent from the device"),
    NAMED(CUBLAS_STATUS_MAPPING_ERROR, "an access to GPU memory space failed"),
    NAMED(CUBLAS_STATUS_EXECUTION_FAILED, "the function failed to launch on the GPU"),
    NAMED(CUBLAS_STATUS_INTERNAL_ERROR, "an internal operation failed"),
    NAMED(CUBLAS_STATUS_NOT_SUPPORTED, "the requested functionality is not supported"),
    NAMED(CUBLAS_STATUS_LICENSE_ERROR, "the license check failed"),
};

static NamedStatus look_up(cublasStatus_t status) {
    if ((unsigned)status < COUNT_OF(named_statuses) && named_statuses[status].symbol)
        return named_statuses[status];

    const char *unknown = "unrecognized status";
    return (NamedStatus){.symbol = unknown, .description = unknown};
}

const char *cublasGetStatusName(cublasStatus_t status) {
    return look_up(status).symbol;
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return look_up(status).description;
}

// `n` columns of `m` elements of `size` bytes. The steps between columns count elements.
typedef struct {
    int m, n, size;
    const void *from, *to;
    int from_step, to_step;
} MatrixCopy;

static cublasStatus_t submit_copy(Runtime *runtime, MatrixCopy matrix, enum cudaMemcpyKind kind) {
    if (matrix.m < 0 || matrix.n < 0 || matrix.size < 1 || matrix.from_step < 1 ||
        matrix.to_step < 1) {
        runtime_blame(runtime, "A count, a step or the size of an element is too small.",
                      "Pass the counts, then the size of one element, and a step of at least 1 "
                      "after each pointer.");
        return CUBLAS_STATUS_INVALID_VALUE;
    }

    uint64_t each = (uint64_t)matrix.size;
    MemoryCopy copy = {
        .to = {.start = as_address(matrix.to), .pitch = each * (uint64_t)matrix.to_step},
        .from = {.start = as_address(matrix.from), .pitch = each * (uint64_t)matrix.from_step},
        .width = each * (uint64_t)matrix.m,
        .height = (uint64_t)matrix.n,
        .layers = 1,
        .kind = kind,
        .stream = threads_stream(runtime, NULL),
    };
    const BlasRule rules[] = {
        blas_rule_leading(0, "lda", matrix.from_step, matrix.m),
        blas_rule_leading(0, "ldb", matrix.to_step, matrix.m),
    };
    bool fails = entry_sticky_error() || runtime_wait(runtime) ||
                 !blas_rules_hold(runtime, BLAS_RULES("", rules)) || copies_submit(runtime, copy);
    return fails ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t copy_matrix(int m, int n, int size, const void *from, int from_step, void *to,
                                  int to_step, enum cudaMemcpyKind kind) {
    MatrixCopy matrix = {
        .m = m,
        .n = n,
        .size = size,
        .from = from,
        .to = to,
        .from_step = from_step,
        .to_step = to_step,
    };
    cublasStatus_t status = submit_copy(entry_begin(), matrix, kind);
    entry_end(cudaSuccess); // a failure of cuBLAS is not kept for cudaGetLastError
    return status;
}

cublasStatus_t cublasSetMatrix(int m, int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return copy_matrix(m, n, size, from, from_step, to, to_step, cudaMemcpyHostToDevice);
}

cublasStatus_t cublasGetMatrix(int m, int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return copy_matrix(m, n, size, from, from_step, to, to_step, cudaMemcpyDeviceToHost);
}

// cuBLAS does not check a vector's length, so a negative one fails only as a copy that is too long.
static cublasStatus_t status_for_vector(int n, cublasStatus_t status) {
    return n < 0 ? CUBLAS_STATUS_MAPPING_ERROR : status;
}

cublasStatus_t cublasSetVector(int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return status_for_vector(n, cublasSetMatrix(1, n, size, from, from_step, to, to_step));
}

cublasStatus_t cublasGetVector(int n, int size, const void *from, int from_step, void *to,
                               int to_step) {
    return status_for_vector(n, cublasGetMatrix(1, n, size, from, from_step, to, to_step));
}
