// The part of cuBLAS that the simulator has. A program gets this header only if its toolkit has no
// cuBLAS of its own. The names and values are those of cuBLAS's interface.
#pragma once

#include <cuda_runtime_api.h>
#include <library_types.h>

#ifdef __cplusplus
#include <cuda_fp16.h>
typedef __half CublasHalf;
extern "C" {
#else
typedef unsigned short CublasHalf;
#endif

// Programs test for the first of these to see if they have cuBLAS. The runtime defines the second,
// to export the calls.
#define CUBLAS_API_H_
#ifndef CUBLAS_CALL
#define CUBLAS_CALL
#endif

typedef struct cublasContext *cublasHandle_t;

typedef enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH = 8,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_STATUS_LICENSE_ERROR = 16,
} cublasStatus_t;

typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;
typedef enum {
    CUBLAS_DEFAULT_MATH,
    CUBLAS_TENSOR_OP_MATH,
    CUBLAS_PEDANTIC_MATH,
    CUBLAS_TF32_TENSOR_OP_MATH,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
} cublasMath_t;

typedef enum {
    CUBLAS_GEMM_DFALT = -1,
    CUBLAS_GEMM_DEFAULT = -1,
    CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
    CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
} cublasGemmAlgo_t;

typedef enum {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC = 65,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC = 69,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_64F_PEDANTIC = 71,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
    CUBLAS_COMPUTE_32F_EMULATED_16BFX9 = 78,
} cublasComputeType_t;

// cuBLAS gives these calls a suffix, so a program that has its own header for them asks for that.
// clang-format off
#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSasum cublasSasum_v2
#define cublasDasum cublasDasum_v2
#define cublasSaxpy cublasSaxpy_v2
#define cublasDaxpy cublasDaxpy_v2
#define cublasScopy cublasScopy_v2
#define cublasDcopy cublasDcopy_v2
#define cublasSdot cublasSdot_v2
#define cublasDdot cublasDdot_v2
#define cublasSnrm2 cublasSnrm2_v2
#define cublasDnrm2 cublasDnrm2_v2
#define cublasSscal cublasSscal_v2
#define cublasDscal cublasDscal_v2
#define cublasSswap cublasSswap_v2
#define cublasDswap cublasDswap_v2
#define cublasSgemv cublasSgemv_v2
#define cublasDgemv cublasDgemv_v2
#define cublasSger cublasSger_v2
#define cublasDger cublasDger_v2
#define cublasSgemm cublasSgemm_v2
#define cublasDgemm cublasDgemm_v2
#define cublasIsamax cublasIsamax_v2
#define cublasIdamax cublasIdamax_v2
#define cublasIsamin cublasIsamin_v2
#define cublasIdamin cublasIdamin_v2
// clang-format on

CUBLAS_CALL cublasStatus_t cublasCreate(cublasHandle_t *handle);
CUBLAS_CALL cublasStatus_t cublasDestroy(cublasHandle_t handle);
CUBLAS_CALL cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
CUBLAS_CALL cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream);
CUBLAS_CALL cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode);
CUBLAS_CALL cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *mode);
CUBLAS_CALL cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
CUBLAS_CALL cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t *mode);
CUBLAS_CALL cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t size);
CUBLAS_CALL cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
CUBLAS_CALL cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode);
CUBLAS_CALL const char *cublasGetStatusName(cublasStatus_t status);
CUBLAS_CALL const char *cublasGetStatusString(cublasStatus_t status);

CUBLAS_CALL cublasStatus_t cublasSetVector(int n, int size, const void *from, int from_step,
                                           void *to, int to_step);
CUBLAS_CALL cublasStatus_t cublasGetVector(int n, int size, const void *from, int from_step,
                                           void *to, int to_step);
CUBLAS_CALL cublasStatus_t cublasSetMatrix(int m, int n, int size, const void *from, int from_step,
                                           void *to, int to_step);
CUBLAS_CALL cublasStatus_t cublasGetMatrix(int m, int n, int size, const void *from, int from_step,
                                           void *to, int to_step);

// The parameters of the calls that exist for several types.
// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type
#define CUBLAS_X(T) cublasHandle_t handle, int n, const T *x, int incx
#define CUBLAS_SWAP(T) cublasHandle_t handle, int n, T *x, int incx, T *y, int incy
#define CUBLAS_SCAL(T) cublasHandle_t handle, int n, const T *alpha, T *x, int incx
#define CUBLAS_AXPY(T)                                                                             \
    cublasHandle_t handle, int n, const T *alpha, const T *x, int incx, T *y, int incy
#define CUBLAS_GEMV(T)                                                                             \
    cublasHandle_t handle, cublasOperation_t op, int m, int n, const T *alpha, const T *a,         \
        int lda, const T *x, int incx, const T *beta, T *y, int incy
#define CUBLAS_GER(T)                                                                              \
    cublasHandle_t handle, int m, int n, const T *alpha, const T *x, int incx, const T *y,         \
        int incy, T *a, int lda
#define CUBLAS_TWO_OPS                                                                             \
    cublasHandle_t handle, cublasOperation_t opa, cublasOperation_t opb, int m, int n
#define CUBLAS_GEAM(T)                                                                             \
    CUBLAS_TWO_OPS, const T *alpha, const T *a, int lda, const T *beta, const T *b, int ldb, T *c, \
        int ldc
#define CUBLAS_GEMM(T)                                                                             \
    CUBLAS_TWO_OPS, int k, const T *alpha, const T *a, int lda, const T *b, int ldb,               \
        const T *beta, T *c, int ldc
#define CUBLAS_STRIDED(T)                                                                          \
    CUBLAS_TWO_OPS, int k, const T *alpha, const T *a, int lda, long long stridea, const T *b,     \
        int ldb, long long strideb, const T *beta, T *c, int ldc, long long stridec, int count
#define CUBLAS_BATCHED(T)                                                                          \
    CUBLAS_TWO_OPS, int k, const T *alpha, const T *const a[], int lda, const T *const b[],        \
        int ldb, const T *beta, T *const c[], int ldc, int count
#define CUBLAS_GEMM_EX(Compute)                                                                    \
    CUBLAS_TWO_OPS, int k, const void *alpha, const void *a, cudaDataType typea, int lda,          \
        const void *b, cudaDataType typeb, int ldb, const void *beta, void *c, cudaDataType typec, \
        int ldc, Compute compute, cublasGemmAlgo_t algorithm

#define CUBLAS_DECLARE_PRODUCTS(T, Letter)                                                         \
    CUBLAS_CALL cublasStatus_t cublas##Letter##gemm(CUBLAS_GEMM(T));                               \
    CUBLAS_CALL cublasStatus_t cublas##Letter##gemmStridedBatched(CUBLAS_STRIDED(T));              \
    CUBLAS_CALL cublasStatus_t cublas##Letter##gemmBatched(CUBLAS_BATCHED(T));

#define CUBLAS_DECLARE(T, Letter, letter)                                                          \
    CUBLAS_CALL cublasStatus_t cublasI##letter##amax(CUBLAS_X(T), int *result);                    \
    CUBLAS_CALL cublasStatus_t cublasI##letter##amin(CUBLAS_X(T), int *result);                    \
    CUBLAS_CALL cublasStatus_t cublas##Letter##asum(CUBLAS_X(T), T *result);                       \
    CUBLAS_CALL cublasStatus_t cublas##Letter##nrm2(CUBLAS_X(T), T *result);                       \
    CUBLAS_CALL cublasStatus_t cublas##Letter##dot(CUBLAS_X(T), const T *y, int incy, T *result);  \
    CUBLAS_CALL cublasStatus_t cublas##Letter##copy(CUBLAS_X(T), T *y, int incy);                  \
    CUBLAS_CALL cublasStatus_t cublas##Letter##swap(CUBLAS_SWAP(T));                               \
    CUBLAS_CALL cublasStatus_t cublas##Letter##scal(CUBLAS_SCAL(T));                               \
    CUBLAS_CALL cublasStatus_t cublas##Letter##axpy(CUBLAS_AXPY(T));                               \
    CUBLAS_CALL cublasStatus_t cublas##Letter##gemv(CUBLAS_GEMV(T));                               \
    CUBLAS_CALL cublasStatus_t cublas##Letter##ger(CUBLAS_GER(T));                                 \
    CUBLAS_CALL cublasStatus_t cublas##Letter##geam(CUBLAS_GEAM(T));                               \
    CUBLAS_DECLARE_PRODUCTS(T, Letter)
// NOLINTEND(bugprone-macro-parentheses)

CUBLAS_DECLARE(float, S, s)
CUBLAS_DECLARE(double, D, d)
CUBLAS_DECLARE_PRODUCTS(CublasHalf, H)
CUBLAS_CALL cublasStatus_t cublasGemmEx(CUBLAS_GEMM_EX(cublasComputeType_t));

#ifdef __cplusplus
}

// Older programs name the type of the sums as they do the type of a matrix.
inline cublasStatus_t cublasGemmEx(CUBLAS_GEMM_EX(cudaDataType)) {
    cublasComputeType_t sums = CUBLAS_COMPUTE_32F;
    if (compute == CUDA_R_16F)
        sums = CUBLAS_COMPUTE_16F;
    if (compute == CUDA_R_64F)
        sums = CUBLAS_COMPUTE_64F;
    return cublasGemmEx(handle, opa, opb, m, n, k, alpha, a, typea, lda, b, typeb, ldb, beta, c,
                        typec, ldc, sums, algorithm);
}
#endif
