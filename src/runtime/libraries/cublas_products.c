// cuBLAS's products of two matrices: gemm, its two forms for a batch, and cublasGemmEx, where each
// matrix has a type of its own. All of them describe their work as a Gemm, which is checked once
// and then done for each product of the batch.
//
// The parameters have BLAS's names. A is m by k and B is k by n, after `opa` and `opb` have said
// whether each is transposed. `lda` is A's leading dimension: the step from one column to the next.
#include "runtime/libraries/cublas_handle.h"
#include "runtime/libraries/matrices.h"
#include "runtime/native/entry.h"

// C = alpha op(A) op(B) + beta C
typedef struct {
    cublasHandle_t handle;
    cublasOperation_t opa, opb;
    int m, n, k;
    const void *alpha, *beta;
    BlasMatrix a, b, c;
    cublasComputeType_t compute;
} Gemm;

// Where the leading dimensions stand among a routine's parameters, as cuBLAS counts them.
typedef struct {
    int lda, ldb, ldc;
} Positions;

static const Positions usual_positions = {.lda = 8, .ldb = 10, .ldc = 13};
static const Positions positions_with_types = {.lda = 9, .ldb = 12, .ldc = 16};
enum { POSITION_OF_COUNT = 14, POSITION_OF_ALGORITHM = 18 };

// `last` is the rule for the routine's own last parameter.
static cublasStatus_t check(const Gemm *gemm, const char *routine, Positions at, BlasRule last) {
    const BlasRule rules[] = {
        blas_rule(RULE_OPERATION, 1, "transa", (int)gemm->opa),
        blas_rule(RULE_OPERATION, 2, "transb", (int)gemm->opb),
        blas_rule(RULE_SIZE, 3, "m", gemm->m),
        blas_rule(RULE_SIZE, 4, "n", gemm->n),
        blas_rule(RULE_SIZE, 5, "k", gemm->k),
        blas_rule_leading(at.lda, "lda", gemm->a.step, gemm->a.rows),
        blas_rule_leading(at.ldb, "ldb", gemm->b.step, gemm->b.rows),
        blas_rule_leading(at.ldc, "ldc", gemm->c.step, gemm->c.rows),
        last,
        blas_rule_pointer("alpha", gemm->alpha),
        blas_rule_pointer("beta", gemm->beta),
    };
    return cublas_handle_check(gemm->handle, BLAS_RULES(routine, rules));
}

static cublasStatus_t check_batch(const Gemm *gemm, const char *routine, int count) {
    BlasRule rule = blas_rule(RULE_SIZE, POSITION_OF_COUNT, "batchCount", count);
    return check(gemm, routine, usual_positions, rule);
}

// Returns the type of alpha, beta and the sums. For a compute type that is not known it is one that
// no matrix can have. A program in C may give a cudaDataType in place of the compute type.
static cudaDataType scalar_type_of(cublasComputeType_t compute) {
    switch ((int)compute) {
    case CUDA_R_16F:
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
    case CUDA_R_64F:
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC: return CUDA_R_64F;
    case CUDA_R_32F:
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9: return CUDA_R_32F;
    default: return CUDA_R_32I;
    }
}

// Whether floats are rounded to TF32 before they are multiplied. The two FAST_16 types would allow
// coarser rounding, but an H200 uses TF32 for them too. It rounds nothing if a side is 1.
static bool uses_tf32(const Gemm *gemm) {
    if (gemm->a.type != CUDA_R_32F || gemm->m == 1 || gemm->n == 1 || gemm->k == 1)
        return false;

    switch (gemm->compute) {
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32: return true;
    case CUBLAS_COMPUTE_32F: return cublas_handle_allows_tensor_cores(gemm->handle);
    default: return false;
    }
}

// Does one product of a Gemm that has been checked.
static cublasStatus_t multiply(const Gemm *gemm, const void *a, const void *b, const void *c) {
    BlasCall call = {
        .job = BLAS_PRODUCT,
        .type = scalar_type_of(gemm->compute),
        .a = gemm->a,
        .b = gemm->b,
        .c = gemm->c,
        .uses_tf32 = uses_tf32(gemm),
    };
    call.a.start = a;
    call.b.start = b;
    call.c.start = c;
    return cublas_handle_submit(gemm->handle, call, gemm->alpha, gemm->beta);
}

// Only sums of floats can take inputs of another type, and give their result in that type.
static bool types_agree(const Gemm *gemm) {
    cudaDataType sums = scalar_type_of(gemm->compute);
    cudaDataType inputs = gemm->a.type;
    bool widens = sums == CUDA_R_32F && (inputs == CUDA_R_16F || inputs == CUDA_R_16BF);
    return gemm->b.type == inputs && (inputs == sums || widens) &&
           (gemm->c.type == inputs || gemm->c.type == sums);
}

static cublasStatus_t check_types(const Gemm *gemm) {
    Runtime *runtime = entry_begin();
    if (!matrices_type_bytes(gemm->a.type) || !matrices_type_bytes(gemm->b.type) ||
        !matrices_type_bytes(gemm->c.type))
        runtime_refuse(runtime, "cuBLAS with integers, complex numbers or 8-bit floats");

    bool agree = types_agree(gemm);
    if (!agree)
        runtime_blame(
            runtime, "cuBLAS has no product for these types, so it does nothing.",
            "Give A and B one type. With CUBLAS_COMPUTE_32F that is floats or 16-bit "
            "floats, and C has the same or floats. With another, all three must match it.");
    entry_end(cudaSuccess);
    return agree ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

// Makes a Gemm from the parameters of the function that it stands in.
#define GEMM(type_of_a, type_of_b, type_of_c, compute_type)                                        \
    {                                                                                              \
        .handle = handle, .opa = opa, .opb = opb, .m = m, .n = n, .k = k, .alpha = alpha,          \
        .beta = beta, .a = blas_matrix("matrix A", NULL, type_of_a, opa, m, k, lda),               \
        .b = blas_matrix("matrix B", NULL, type_of_b, opb, k, n, ldb),                             \
        .c = blas_matrix("matrix C", NULL, type_of_c, CUBLAS_OP_N, m, n, ldc),                     \
        .compute = (compute_type),                                                                 \
    }

cublasStatus_t cublasGemmEx(CUBLAS_GEMM_EX(cublasComputeType_t)) {
    Gemm gemm = GEMM(typea, typeb, typec, compute);
    BlasRule rule = blas_rule(RULE_ALGORITHM, POSITION_OF_ALGORITHM, "algo", algorithm);
    cublasStatus_t status = check(&gemm, "GEMM_EX ", positions_with_types, rule);
    if (!status)
        status = check_types(&gemm);
    return status ? status : multiply(&gemm, a, b, c);
}

// Reads a pointer from an array of them on the device. If it can't, it reports the call.
static bool read_pointer(const Runtime *runtime, const void *array, int index, const char *name,
                         const void **pointer) {
    uint64_t address = as_address(array) + (uint64_t)index * sizeof *pointer;
    const void *bytes = sim_memory_bytes(runtime->memory, address, sizeof *pointer);
    if (bytes) {
        memcpy(pointer, bytes, sizeof *pointer);
        return true;
    }

    Text words =
        text_format("The array of pointers to %s is not on the device, or is too short.", name);
    runtime_blame(
        runtime, words.s,
        "Copy the pointers of the whole batch to a buffer from cudaMalloc, and pass that.");
    return false;
}

// Does product number `index` of a batch, whose matrices are given by arrays of pointers.
static cublasStatus_t multiply_listed(const Gemm *gemm, const void *a_list, const void *b_list,
                                      const void *c_list, int index) {
    const void *a = NULL;
    const void *b = NULL;
    const void *c = NULL;
    Runtime *runtime = entry_begin();
    runtime_lift_guard(runtime); // the arrays may be in managed memory
    bool has_all = read_pointer(runtime, a_list, index, "A", &a) &&
                   read_pointer(runtime, b_list, index, "B", &b) &&
                   read_pointer(runtime, c_list, index, "C", &c);
    entry_end(cudaSuccess);
    return has_all ? multiply(gemm, a, b, c) : CUBLAS_STATUS_EXECUTION_FAILED;
}

// Defines the product for one type, and its two forms for a batch. In one, the matrices are evenly
// spaced. In the other, arrays on the device point to them. T is the C type of an element, TYPE is
// CUDA's name for it, and `Letter` stands for it in the routines' names. CUBLAS_GEMM(T) and the
// like are lists of parameters, from the header that programs include.
// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type
#define DEFINE_PRODUCTS(T, TYPE, Letter, COMPUTE)                                                  \
    cublasStatus_t cublas##Letter##gemm(CUBLAS_GEMM(T)) {                                          \
        Gemm gemm = GEMM(TYPE, TYPE, TYPE, COMPUTE);                                               \
        cublasStatus_t status = check_batch(&gemm, #Letter "GEMM", 1);                             \
        return status ? status : multiply(&gemm, a, b, c);                                         \
    }                                                                                              \
    cublasStatus_t cublas##Letter##gemmStridedBatched(CUBLAS_STRIDED(T)) {                         \
        Gemm gemm = GEMM(TYPE, TYPE, TYPE, COMPUTE);                                               \
        cublasStatus_t status = check_batch(&gemm, #Letter "gemmStridedBatched", count);           \
        for (int i = 0; i < count && !status; i++)                                                 \
            status = multiply(&gemm, a + i * stridea, b + i * strideb, c + i * stridec);           \
        return status;                                                                             \
    }                                                                                              \
    cublasStatus_t cublas##Letter##gemmBatched(CUBLAS_BATCHED(T)) {                                \
        Gemm gemm = GEMM(TYPE, TYPE, TYPE, COMPUTE);                                               \
        cublasStatus_t status = check_batch(&gemm, #Letter "gemmBatched", count);                  \
        for (int i = 0; i < count && !status; i++)                                                 \
            status = multiply_listed(&gemm, a, b, c, i);                                           \
        return status;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_PRODUCTS(float, CUDA_R_32F, S, CUBLAS_COMPUTE_32F)
DEFINE_PRODUCTS(double, CUDA_R_64F, D, CUBLAS_COMPUTE_64F)
DEFINE_PRODUCTS(CublasHalf, CUDA_R_16F, H, CUBLAS_COMPUTE_16F)
