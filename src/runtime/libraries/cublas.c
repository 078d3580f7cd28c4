// The routines of cuBLAS, apart from the products of two matrices. Each is written once, for any
// type of element, lists the rules for its arguments, and describes its work as a BlasCall. The
// macros at the end then define the functions that programs call, such as cublasSaxpy and
// cublasDaxpy, which only add the type.
//
// The parameters have BLAS's names. `n` is a vector's length, and `incx` the step between the
// elements of x. `lda` is A's leading dimension: the step from one column to the next. `op` says
// whether a matrix is transposed before it is used.
//
// A BLAS_PRODUCT is C = alpha A B + beta C. A BLAS_SUM is C = alpha A + beta B, with C in place of
// a missing B. The last two arguments of cublas_handle_submit are the program's alpha and beta.
// Where one is NULL, the value in the BlasCall stands, which is 0 unless it is given.
#include "runtime/libraries/cublas_handle.h"

// Checks a routine's rules, and then does its call.
static cublasStatus_t submit(cublasHandle_t handle, BlasRules rules, BlasCall call,
                             const void *alpha, const void *beta) {
    cublasStatus_t status = cublas_handle_check(handle, rules);
    return status ? status : cublas_handle_submit(handle, call, alpha, beta);
}

// Some routines return at once if they have no elements, before they look at their arguments.
static cublasStatus_t do_nothing(cublasHandle_t handle) {
    return cublas_handle_check(handle, (BlasRules){0});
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

static BlasMatrix column_vector(const char *name, const void *start, cudaDataType type, int n,
                                int increment) {
    return (BlasMatrix){
        .name = name,
        .start = start,
        .type = type,
        .rows = 1,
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
    const BlasRule rules[] = {blas_rule_pointer("the result", result)};
    return submit(handle, BLAS_RULES("", rules), call, NULL, NULL);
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
    const BlasRule rules[] = {blas_rule_pointer("the result", result)};
    return submit(handle, BLAS_RULES("", rules), call, NULL, NULL);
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
    if (n <= 0)
        return do_nothing(handle);

    BlasCall call = {.job = BLAS_SCALE, .type = type, .c = lone_vector(x, type, n, incx)};
    const BlasRule rules[] = {blas_rule_pointer("alpha", alpha)};
    return submit(handle, BLAS_RULES("", rules), call, alpha, NULL);
}

// y = alpha x + y
static cublasStatus_t axpy(cudaDataType type, cublasHandle_t handle, int n, const void *alpha,
                           const void *x, int incx, void *y, int incy) {
    if (n <= 0)
        return do_nothing(handle);

    BlasCall call = {
        .job = BLAS_SUM,
        .type = type,
        .a = row_vector("vector x", x, type, n, incx),
        .c = row_vector("vector y", y, type, n, incy),
        .beta.value = 1,
    };
    const BlasRule rules[] = {blas_rule_pointer("alpha", alpha)};
    return submit(handle, BLAS_RULES("", rules), call, alpha, NULL);
}

// y = alpha op(A) x + beta y. Here alone, `m` and `n` are the sides of A as it is stored.
static cublasStatus_t gemv(cudaDataType type, cublasHandle_t handle, cublasOperation_t op, int m,
                           int n, const void *alpha, const void *a, int lda, const void *x,
                           int incx, const void *beta, void *y, int incy) {
    if (m == 0 || n == 0)
        return do_nothing(handle);

    int height = op == CUBLAS_OP_N ? m : n;
    int width = op == CUBLAS_OP_N ? n : m;
    BlasCall call = {
        .job = BLAS_PRODUCT,
        .type = type,
        .a = blas_matrix("matrix A", a, type, op, height, width, lda),
        .b = column_vector("vector x", x, type, width, incx),
        .c = column_vector("vector y", y, type, height, incy),
    };
    const BlasRule rules[] = {
        blas_rule(RULE_OPERATION, 0, "trans", (int)op),
        blas_rule(RULE_SIZE, 0, "m", m),
        blas_rule(RULE_SIZE, 0, "n", n),
        blas_rule_leading(0, "lda", lda, m),
        blas_rule(RULE_INCREMENT, 0, "incx", incx),
        blas_rule(RULE_INCREMENT, 0, "incy", incy),
        blas_rule_pointer("alpha", alpha),
        blas_rule_pointer("beta", beta),
    };
    return submit(handle, BLAS_RULES("", rules), call, alpha, beta);
}

// A = alpha x y' + A, where y' is y as a row.
static cublasStatus_t ger(cudaDataType type, cublasHandle_t handle, int m, int n, const void *alpha,
                          const void *x, int incx, const void *y, int incy, void *a, int lda) {
    BlasCall call = {
        .job = BLAS_PRODUCT,
        .type = type,
        .a = column_vector("vector x", x, type, m, incx),
        .b = row_vector("vector y", y, type, n, incy),
        .c = blas_matrix("matrix A", a, type, CUBLAS_OP_N, m, n, lda),
        .beta.value = 1,
    };
    const BlasRule rules[] = {
        blas_rule(RULE_SIZE, 1, "m", m),
        blas_rule(RULE_SIZE, 2, "n", n),
        blas_rule(RULE_INCREMENT, 5, "incx", incx),
        blas_rule(RULE_INCREMENT, 7, "incy", incy),
        blas_rule_leading(9, "lda", lda, m),
        blas_rule_pointer("alpha", alpha),
    };
    return submit(handle, BLAS_RULES(type == CUDA_R_32F ? "SGER" : "DGER", rules), call, alpha,
                  NULL);
}

// An input may be the result too, but only if each element stays in its place.
static BlasRule rule_in_place(const char *name, BlasMatrix input, BlasMatrix result) {
    bool is_result = input.start && input.start == result.start;
    bool moves = input.is_transposed || input.step != result.step;
    return blas_rule(RULE_IN_PLACE, 0, name, !(is_result && moves));
}

// C = alpha op(A) + beta op(B)
static cublasStatus_t geam(cudaDataType type, cublasHandle_t handle, cublasOperation_t opa,
                           cublasOperation_t opb, int m, int n, const void *alpha, const void *a,
                           int lda, const void *beta, const void *b, int ldb, void *c, int ldc) {
    BlasCall call = {
        .job = BLAS_SUM,
        .type = type,
        .a = blas_matrix("matrix A", a, type, opa, m, n, lda),
        .b = blas_matrix("matrix B", b, type, opb, m, n, ldb),
        .c = blas_matrix("matrix C", c, type, CUBLAS_OP_N, m, n, ldc),
    };
    const BlasRule rules[] = {
        blas_rule(RULE_OPERATION, 1, "transa", (int)opa),
        blas_rule(RULE_OPERATION, 2, "transb", (int)opb),
        blas_rule(RULE_SIZE, 3, "m", m),
        blas_rule(RULE_SIZE, 4, "n", n),
        blas_rule_leading(7, "lda", lda, call.a.rows),
        blas_rule_leading(10, "ldb", ldb, call.b.rows),
        blas_rule_leading(12, "ldc", ldc, m),
        rule_in_place("A", call.a, call.c),
        rule_in_place("B", call.b, call.c),
    };
    return submit(handle, BLAS_RULES(type == CUDA_R_32F ? "SGEAM" : "DGEAM", rules), call, alpha,
                  beta);
}

// This defines the routines for one type. T is the C type of an element and TYPE is CUDA's name for
// it. `Letter` and `letter` stand for that type in the routines' names. CUBLAS_X(T) and the like
// are lists of parameters, as above, from the header that programs include.
// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type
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
