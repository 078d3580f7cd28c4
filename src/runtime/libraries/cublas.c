// The routines of cuBLAS. Each is written once, for any type of element, and describes its work as
// a BlasCall. The macros at the end then define the functions that programs call, such as
// cublasSaxpy and cublasDaxpy, which only add the type.
//
// The parameters have BLAS's names. `n` is a vector's length, and `incx` the step between the
// elements of x. `lda` is A's leading dimension: the step from one column to the next. `op` says
// whether a matrix is transposed before it is used.
//
// A BLAS_PRODUCT is C = alpha A B + beta C. A BLAS_SUM is C = alpha A + beta B, with C in place of
// a missing B. The last two arguments of cublas_handle_submit are the program's alpha and beta.
// Where one is NULL, the value in the BlasCall stands, which is 0 unless it is given.
#include "runtime/libraries/cublas_handle.h"
#include "runtime/native/entry.h"

// A matrix gets this as its number of rows if its step is invalid, so that the call is reported.
enum { INVALID_ROWS = -1 };

// `m` and `n` are the rows and columns of the matrix as the routine uses it, after any transpose.
static BlasMatrix matrix(const char *name, const void *start, cudaDataType type,
                         cublasOperation_t op, int m, int n, int leading_dimension) {
    bool is_transposed = op != CUBLAS_OP_N;
    int rows = is_transposed ? n : m;
    return (BlasMatrix){
        .name = name,
        .start = start,
        .type = type,
        .rows = leading_dimension < MAX(rows, 1) ? INVALID_ROWS : rows,
        .columns = is_transposed ? m : n,
        .step = leading_dimension,
        .is_transposed = is_transposed,
    };
}

static BlasMatrix row_vector(const char *name, const void *start, cudaDataType type, int n,
                             int increment) {
    return (BlasMatrix){
        .name = name,
        .start = start,
        .type = type,
        .rows = 1,
        .columns = MAX(n, 0),
        .step = increment,
    };
}

// The routines on one vector take it to be empty unless it runs forwards.
static BlasMatrix lone_vector(const void *x, cudaDataType type, int n, int incx) {
    return row_vector("vector x", x, type, incx > 0 ? n : 0, incx);
}

// The routines that multiply by a column are stricter about its length and its increment.
static BlasMatrix column_vector(const char *name, const void *start, cudaDataType type, int n,
                                int increment) {
    return (BlasMatrix){
        .name = name,
        .start = start,
        .type = type,
        .rows = increment == 0 ? INVALID_ROWS : 1,
        .columns = n,
        .step = increment,
        .is_transposed = true,
    };
}

// Makes one number from x, as the job says.
static cublasStatus_t reduce(cudaDataType type, BlasJob job, cublasHandle_t handle, int n,
                             const void *x, int incx, void *result) {
    BlasCall call = {
        .job = job,
        .type = type,
        .a = lone_vector(x, type, n, incx),
        .result = result,
    };
    return cublas_handle_submit(handle, call, NULL, NULL);
}

// result = x . y
static cublasStatus_t dot(cudaDataType type, cublasHandle_t handle, int n, const void *x, int incx,
                          const void *y, int incy, void *result) {
    BlasCall call = {
        .job = BLAS_DOT,
        .type = type,
        .a = row_vector("vector x", x, type, n, incx),
        .b = row_vector("vector y", y, type, n, incy),
        .result = result,
    };
    return cublas_handle_submit(handle, call, NULL, NULL);
}

// y = x
static cublasStatus_t copy(cudaDataType type, cublasHandle_t handle, int n, const void *x, int incx,
                           void *y, int incy) {
    BlasCall call = {
        .job = BLAS_SUM,
        .type = type,
        .a = row_vector("vector x", x, type, n, incx),
        .c = row_vector("vector y", y, type, n, incy),
        .alpha.value = 1,
    };
    return cublas_handle_submit(handle, call, NULL, NULL);
}

// Exchanges x and y.
static cublasStatus_t swap(cudaDataType type, cublasHandle_t handle, int n, void *x, int incx,
                           void *y, int incy) {
    BlasCall call = {
        .job = BLAS_SWAP,
        .type = type,
        .a = row_vector("vector x", x, type, n, incx),
        .c = row_vector("vector y", y, type, n, incy),
    };
    return cublas_handle_submit(handle, call, NULL, NULL);
}

// x = alpha x
static cublasStatus_t scal(cudaDataType type, cublasHandle_t handle, int n, const void *alpha,
                           void *x, int incx) {
    BlasCall call = {
        .job = BLAS_SUM,
        .type = type,
        .a = lone_vector(x, type, n, incx),
        .c = lone_vector(x, type, n, incx),
    };
    return cublas_handle_submit(handle, call, alpha, NULL);
}

// y = alpha x + y
static cublasStatus_t axpy(cudaDataType type, cublasHandle_t handle, int n, const void *alpha,
                           const void *x, int incx, void *y, int incy) {
    BlasCall call = {
        .job = BLAS_SUM,
        .type = type,
        .a = row_vector("vector x", x, type, n, incx),
        .c = row_vector("vector y", y, type, n, incy),
        .beta.value = 1,
    };
    return cublas_handle_submit(handle, call, alpha, NULL);
}

// y = alpha op(A) x + beta y. Here alone, `m` and `n` are the sides of A as it is stored.
static cublasStatus_t gemv(cudaDataType type, cublasHandle_t handle, cublasOperation_t op, int m,
                           int n, const void *alpha, const void *a, int lda, const void *x,
                           int incx, const void *beta, void *y, int incy) {
    int height = op == CUBLAS_OP_N ? m : n;
    int width = op == CUBLAS_OP_N ? n : m;
    BlasCall call = {
        .job = BLAS_PRODUCT,
        .type = type,
        .a = matrix("matrix A", a, type, op, height, width, lda),
        .b = column_vector("vector x", x, type, width, incx),
        .c = column_vector("vector y", y, type, height, incy),
    };
    return cublas_handle_submit(handle, call, alpha, beta);
}

// A = alpha x y' + A, where y' is y as a row.
static cublasStatus_t ger(cudaDataType type, cublasHandle_t handle, int m, int n, const void *alpha,
                          const void *x, int incx, const void *y, int incy, void *a, int lda) {
    BlasCall call = {
        .job = BLAS_PRODUCT,
        .type = type,
        .a = column_vector("vector x", x, type, m, incx),
        .b = row_vector("vector y", y, type, n, incy),
        .c = matrix("matrix A", a, type, CUBLAS_OP_N, m, n, lda),
        .beta.value = 1,
    };
    return cublas_handle_submit(handle, call, alpha, NULL);
}

// C = alpha op(A) + beta op(B)
static cublasStatus_t geam(cudaDataType type, cublasHandle_t handle, cublasOperation_t opa,
                           cublasOperation_t opb, int m, int n, const void *alpha, const void *a,
                           int lda, const void *beta, const void *b, int ldb, void *c, int ldc) {
    BlasCall call = {
        .job = BLAS_SUM,
        .type = type,
        .a = matrix("matrix A", a, type, opa, m, n, lda),
        .b = matrix("matrix B", b, type, opb, m, n, ldb),
        .c = matrix("matrix C", c, type, CUBLAS_OP_N, m, n, ldc),
    };
    return cublas_handle_submit(handle, call, alpha, beta);
}

static cudaDataType scalar_type_of(cublasComputeType_t compute) {
    if (compute <= CUBLAS_COMPUTE_16F_PEDANTIC)
        return CUDA_R_16F;
    if (compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC)
        return CUDA_R_64F;
    return CUDA_R_32F;
}

// C = alpha op(A) op(B) + beta C, where each matrix has a type of its own.
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t opa, cublasOperation_t opb,
                            int m, int n, int k, const void *alpha, const void *a,
                            cudaDataType typea, int lda, const void *b, cudaDataType typeb, int ldb,
                            const void *beta, void *c, cudaDataType typec, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
    (void)algorithm;
    BlasCall call = {
        .job = BLAS_PRODUCT,
        .type = scalar_type_of(compute),
        .a = matrix("matrix A", a, typea, opa, m, k, lda),
        .b = matrix("matrix B", b, typeb, opb, k, n, ldb),
        .c = matrix("matrix C", c, typec, CUBLAS_OP_N, m, n, ldc),
    };
    return cublas_handle_submit(handle, call, alpha, beta);
}

// Reads a pointer from an array of them on the device. Returns NULL if that fails.
static void *pointer_at(const void *array, int index) {
    Runtime *runtime = entry_begin();
    runtime_lift_guard(runtime); // the array may be in managed memory

    void *pointer = NULL;
    uint64_t address = as_address(array) + (uint64_t)index * sizeof pointer;
    const void *bytes = sim_memory_bytes(runtime->memory, address, sizeof pointer);
    if (bytes)
        memcpy(&pointer, bytes, sizeof pointer);

    entry_end(cudaSuccess);
    return pointer;
}

// In these macros, T is the C type of an element and TYPE is CUDA's name for it. `Letter` and
// `letter` stand for that type in the routines' names. CUBLAS_X(T) and the like are lists of
// parameters, as above, from the header that programs include.
// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type

// Defines the matrix product, and its two forms for a batch. In one, the matrices are evenly
// spaced. In the other, arrays on the device point to them.
#define DEFINE_PRODUCTS(T, TYPE, Letter, COMPUTE)                                                  \
    cublasStatus_t cublas##Letter##gemm(CUBLAS_GEMM(T)) {                                          \
        return cublasGemmEx(handle, opa, opb, m, n, k, alpha, a, TYPE, lda, b, TYPE, ldb, beta, c, \
                            TYPE, ldc, COMPUTE, CUBLAS_GEMM_DEFAULT);                              \
    }                                                                                              \
    cublasStatus_t cublas##Letter##gemmStridedBatched(CUBLAS_STRIDED(T)) {                         \
        cublasStatus_t status = CUBLAS_STATUS_SUCCESS;                                             \
        for (int i = 0; i < count && !status; i++)                                                 \
            status = cublas##Letter##gemm(handle, opa, opb, m, n, k, alpha, a + i * stridea, lda,  \
                                          b + i * strideb, ldb, beta, c + i * stridec, ldc);       \
        return status;                                                                             \
    }                                                                                              \
    cublasStatus_t cublas##Letter##gemmBatched(CUBLAS_BATCHED(T)) {                                \
        cublasStatus_t status = CUBLAS_STATUS_SUCCESS;                                             \
        for (int i = 0; i < count && !status; i++)                                                 \
            status = cublas##Letter##gemm(handle, opa, opb, m, n, k, alpha, pointer_at(a, i), lda, \
                                          pointer_at(b, i), ldb, beta, pointer_at(c, i), ldc);     \
        return status;                                                                             \
    }

// Defines all the other routines.
#define DEFINE_ROUTINES(T, TYPE, Letter, letter)                                                   \
    cublasStatus_t cublasI##letter##amax(CUBLAS_X(T), int *result) {                               \
        return reduce(TYPE, BLAS_LARGEST, handle, n, x, incx, result);                             \
    }                                                                                              \
    cublasStatus_t cublasI##letter##amin(CUBLAS_X(T), int *result) {                               \
        return reduce(TYPE, BLAS_SMALLEST, handle, n, x, incx, result);                            \
    }                                                                                              \
    cublasStatus_t cublas##Letter##asum(CUBLAS_X(T), T *result) {                                  \
        return reduce(TYPE, BLAS_ABSOLUTE_SUM, handle, n, x, incx, result);                        \
    }                                                                                              \
    cublasStatus_t cublas##Letter##nrm2(CUBLAS_X(T), T *result) {                                  \
        return reduce(TYPE, BLAS_NORM, handle, n, x, incx, result);                                \
    }                                                                                              \
    cublasStatus_t cublas##Letter##dot(CUBLAS_X(T), const T *y, int incy, T *result) {             \
        return dot(TYPE, handle, n, x, incx, y, incy, result);                                     \
    }                                                                                              \
    cublasStatus_t cublas##Letter##copy(CUBLAS_X(T), T *y, int incy) {                             \
        return copy(TYPE, handle, n, x, incx, y, incy);                                            \
    }                                                                                              \
    cublasStatus_t cublas##Letter##swap(CUBLAS_SWAP(T)) {                                          \
        return swap(TYPE, handle, n, x, incx, y, incy);                                            \
    }                                                                                              \
    cublasStatus_t cublas##Letter##scal(CUBLAS_SCAL(T)) {                                          \
        return scal(TYPE, handle, n, alpha, x, incx);                                              \
    }                                                                                              \
    cublasStatus_t cublas##Letter##axpy(CUBLAS_AXPY(T)) {                                          \
        return axpy(TYPE, handle, n, alpha, x, incx, y, incy);                                     \
    }                                                                                              \
    cublasStatus_t cublas##Letter##gemv(CUBLAS_GEMV(T)) {                                          \
        return gemv(TYPE, handle, op, m, n, alpha, a, lda, x, incx, beta, y, incy);                \
    }                                                                                              \
    cublasStatus_t cublas##Letter##ger(CUBLAS_GER(T)) {                                            \
        return ger(TYPE, handle, m, n, alpha, x, incx, y, incy, a, lda);                           \
    }                                                                                              \
    cublasStatus_t cublas##Letter##geam(CUBLAS_GEAM(T)) {                                          \
        return geam(TYPE, handle, opa, opb, m, n, alpha, a, lda, beta, b, ldb, c, ldc);            \
    }

// NOLINTEND(bugprone-macro-parentheses)

DEFINE_ROUTINES(float, CUDA_R_32F, S, s)
DEFINE_ROUTINES(double, CUDA_R_64F, D, d)
DEFINE_PRODUCTS(float, CUDA_R_32F, S, CUBLAS_COMPUTE_32F)
DEFINE_PRODUCTS(double, CUDA_R_64F, D, CUBLAS_COMPUTE_64F)
DEFINE_PRODUCTS(CublasHalf, CUDA_R_16F, H, CUBLAS_COMPUTE_16F)
