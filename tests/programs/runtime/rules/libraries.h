// cuBLAS and cuRAND. They do not check their pointers to the device, so no bad one is tried here.
#include <cublas_v2.h>
#include <cuda_fp16.h>

// Not every toolkit has cuRAND's header.
extern "C" {
int curandCreateGenerator(void **, int), curandDestroyGenerator(void *), curandSetStream(void *, cudaStream_t), curandGenerateSeeds(void *);
int curandSetPseudoRandomGeneratorSeed(void *, unsigned long long), curandSetGeneratorOffset(void *, unsigned long long);
int curandGenerate(void *, unsigned *, size_t), curandGenerateUniform(void *, float *, size_t);
}

const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, BAD_OP = (cublasOperation_t)9;
const float one = 1, zero = 0, two = 2;
const double real = 1;
const int SIDE = 256;

static cublasHandle_t h;
static float *x, *y, *z;

static void fill(float *to, float value) {
    static float values[SIDE * SIDE];
    for (float &it : values)
        it = value;
    cudaMemcpy(to, values, sizeof values, IN);
}

static void show_first(const char *what, const float *values) {
    float first[2];
    cudaMemcpy(first, values, sizeof first, OUT);
    printf("  %s: %.9g %.9g\n", what, first[0], first[1]);
}

static void handles() {
    cudaStream_t stream;
    cublasMath_t math;
    cublasPointerMode_t pointers;
    cublasAtomicsMode_t atomics;
    WRONG(cublasCreate(NULL));
    PROBE(cublasDestroy(NULL));
    WRONG(cublasSetStream(NULL, 0));
    AGAIN(cublasGetStream(NULL, out(stream)));
    WRONG(cublasGetStream(h, NULL));
    WRONG(cublasSetPointerMode(h, (cublasPointerMode_t)2));
    FINE(cublasGetPointerMode(h, number(pointers)));
    WRONG(cublasGetPointerMode(h, NULL));
    WRONG(cublasSetMathMode(h, (cublasMath_t)32));
    FINE(cublasSetMathMode(h, (cublasMath_t)(CUBLAS_PEDANTIC_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)));
    FINE(cublasGetMathMode(h, number(math)));
    WRONG(cublasGetMathMode(h, NULL));
    FINE(cublasSetMathMode(h, CUBLAS_DEFAULT_MATH));
    FINE(cublasGetAtomicsMode(h, number(atomics)));
    FINE(cublasSetAtomicsMode(h, CUBLAS_ATOMICS_ALLOWED));
    WRONG(cublasSetAtomicsMode(h, (cublasAtomicsMode_t)2));
    FINE(cublasGetAtomicsMode(h, number(atomics)));
    FINE(cublasSetWorkspace(h, on_device(1 << 22), 1 << 22));
    FINE(cublasSetStream(h, 0));

    FINE(cublasSetVector(0, 4, NULL, 1, NULL, 1));
    WRONG(cublasSetVector(-1, 4, host, 1, x, 1));
    WRONG(cublasSetVector(4, 0, host, 1, x, 1));
    WRONG(cublasSetVector(4, 4, host, 0, x, 1));
    WRONG(cublasSetVector(4, 4, host, 1, x, -1));
    WRONG(cublasSetVector(4, 4, x, 1, host, 1));
    WRONG(cublasGetVector(4, 4, x, 1, NULL, 1));
    FINE(cublasSetMatrix(0, 4, 4, host, 1, x, 1));
    WRONG(cublasSetMatrix(4, -1, 4, host, 4, x, 4));
    WRONG(cublasSetMatrix(4, 4, 4, host, 3, x, 4));
    WRONG(cublasSetMatrix(4, 1, 4, host, 3, x, 4));
    WRONG(cublasGetMatrix(4, 4, 4, x, 4, host, 0));
}

static void vectors() {
    int n;
    fill(x, 2), fill(y, 3);
    AGAIN(cublasSaxpy(NULL, 4, &one, x, 1, y, 1));
    FINE(cublasSaxpy(h, -1, &one, x, 1, y, 1));
    FINE(cublasSaxpy(h, 0, NULL, NULL, 1, NULL, 1));
    FINE(cublasSaxpy(h, 4, &one, x, 0, y, 1));
    show_first("y", y);
    FINE(cublasSscal(h, 4, &two, x, 0));
    FINE(cublasSscal(h, 4, &two, x, -1));
    show_first("x", x);
    FINE(cublasScopy(h, -1, x, 1, y, 1));
    FINE(cublasSswap(h, 0, x, 1, y, 1));
    FINE(cublasSdot(h, -1, x, 1, y, 1, (float *)number(n)));
    FINE(cublasSdot(h, 4, x, 0, y, -1, (float *)number(n)));
    FINE(cublasSasum(h, 4, x, -1, (float *)number(n)));
    FINE(cublasSnrm2(h, 4, x, 0, (float *)number(n)));
    FINE(cublasSnrm2(h, 4, x, -1, (float *)number(n)));
    FINE(cublasIsamax(h, 0, x, 1, number(n)));
    FINE(cublasIsamin(h, 4, x, -1, number(n)));
    WRONG(cublasSnrm2(h, 4, x, 1, NULL));
    WRONG(cublasSasum(h, 4, x, 1, NULL));
    WRONG(cublasIsamax(h, 4, x, 1, NULL));
    fill(x, NAN);
    cublasSaxpy(h, 4, &zero, x, 1, y, 1);
    show_first("plus 0 times NaN", y);
    fill(x, -2);
    cublasSscal(h, 4, &zero, x, 1);
    show_first("0 times -2", x);
}

static void matrices() {
    fill(x, 2), fill(y, 3), fill(z, 5);
    WRONG(cublasSgemv(h, T, 4, 2, &one, x, 3, y, 1, &zero, z, 1));
    FINE(cublasSgemv(h, N, 0, 4, &one, x, 0, y, 1, &zero, z, 1));
    FINE(cublasSgemv(h, T, 0, 4, &one, x, 1, y, 1, &zero, z, 1));
    WRONG(cublasSger(h, -1, 4, &one, x, 1, y, 1, z, 4));
    WRONG(cublasSger(h, 4, -1, &one, x, 1, y, 1, z, 4));
    WRONG(cublasSger(h, 4, 4, &one, x, 0, y, 1, z, 4));
    WRONG(cublasSger(h, 4, 4, &one, x, 1, y, 0, z, 4));
    WRONG(cublasSger(h, 4, 4, &one, x, 1, y, 1, z, 3));
    WRONG(cublasSger(h, 4, 4, NULL, x, 1, y, 1, z, 4));
    show_first("z", z);

    FINE(cublasSgeam(h, N, T, 4, 4, &one, z, 4, &one, y, 4, z, 4));
    FINE(cublasSgeam(h, T, N, 4, 4, &one, x, 4, &zero, NULL, 4, z, 4));
    WRONG(cublasSgeam(h, T, N, 4, 4, &one, z, 4, &one, y, 4, z, 4));
    WRONG(cublasSgeam(h, N, T, 4, 4, &one, x, 4, &one, z, 4, z, 4));
    WRONG(cublasSgeam(h, N, T, 4, 4, &one, x, 4, &zero, z, 4, z, 4));
    WRONG(cublasSgeam(h, T, N, 4, 4, &zero, z, 4, &one, y, 4, z, 4));
    WRONG(cublasSgeam(h, N, N, 4, 4, &one, z, 5, &one, y, 4, z, 4));
    WRONG(cublasSgeam(h, T, N, 4, 4, &one, x, 4, &zero, y, 3, z, 4));
    WRONG(cublasSgeam(h, N, N, 4, 4, &one, x, 3, &one, y, 4, z, 4));
    WRONG(cublasDgeam(h, N, N, 4, -1, &real, NULL, 4, &real, NULL, 4, NULL, 4));
    WRONG(cublasDger(h, 4, -1, &real, NULL, 1, NULL, 1, NULL, 4));
    WRONG(cublasSgeam(h, N, BAD_OP, 4, 4, &one, x, 4, &one, y, 4, z, 4));
    WRONG(cublasSgeam(h, N, N, -1, 4, &one, x, 4, &one, y, 4, z, 4));
    WRONG(cublasSgeam(h, N, N, 4, 4, &one, x, 4, &one, y, 4, z, 3));
    FINE(cublasSgeam(h, N, N, 4, 4, &one, x, 4, NULL, y, 4, z, 4));
    show_first("z", z);
}

static void products() {
    fill(x, 2), fill(y, 3), fill(z, 5);
    WRONG(cublasSgemm(h, BAD_OP, N, 4, 4, 4, &one, x, 4, y, 4, &zero, z, 4));
    WRONG(cublasSgemm(h, N, BAD_OP, 4, 4, 4, &one, x, 4, y, 4, &zero, z, 4));
    WRONG(cublasSgemm(h, N, N, -1, 4, 4, &one, x, 4, y, 4, &zero, z, 4));
    WRONG(cublasSgemm(h, N, N, 4, -1, 4, &one, x, 4, y, 4, &zero, z, 4));
    WRONG(cublasSgemm(h, N, N, 4, 4, -1, &one, x, 4, y, 4, &zero, z, 4));
    WRONG(cublasSgemm(h, T, N, 2, 4, 4, &one, x, 3, y, 4, &zero, z, 4));
    WRONG(cublasSgemm(h, N, N, 4, 2, 4, &one, x, 4, y, 3, &zero, z, 4));
    WRONG(cublasSgemm(h, N, N, 4, 4, 4, &one, x, 4, y, 4, &zero, z, 3));
    WRONG(cublasSgemm(h, N, N, 0, 4, 4, &one, x, 0, y, 4, &zero, z, 0));
    WRONG(cublasSgemm(h, N, N, 4, 4, 4, NULL, x, 4, y, 4, &zero, z, 4));
    WRONG(cublasSgemm(h, N, N, 4, 4, 4, &one, x, 4, y, 4, NULL, z, 4));
    FINE(cublasSgemm(h, N, N, 0, 4, 4, &one, NULL, 1, NULL, 4, &zero, NULL, 1));
    FINE(cublasSgemm(h, N, N, 4, 4, 0, &one, x, 4, y, 1, &two, z, 4));
    FINE(cublasSgemm(h, CUBLAS_OP_C, N, 4, 4, 4, &zero, x, 4, y, 4, &two, z, 4));
    show_first("z", z);
    FINE(cublasSgemmStridedBatched(h, N, N, 4, 4, 4, &one, x, 4, 16, y, 4, 16, &zero, z, 4, 16, 0));
    WRONG(cublasSgemmStridedBatched(h, N, N, 4, 4, 4, &one, x, 4, 16, y, 4, 16, &zero, z, 4, 16, -1));
    WRONG(cublasSgemmStridedBatched(h, N, N, 4, 4, 4, &one, x, 3, 16, y, 4, 16, &zero, z, 4, 16, 0));
    AGAIN(cublasSgemmStridedBatched(NULL, N, N, 4, 4, 4, &one, x, 4, 16, y, 4, 16, &zero, z, 4, 16, 0));
    WRONG(cublasDgemm(h, N, N, -1, 4, 4, &real, NULL, 4, NULL, 4, &real, NULL, 4));
    WRONG(cublasHgemm(h, N, N, -1, 4, 4, (half *)&zero, NULL, 4, NULL, 4, (half *)&zero, NULL, 4));
    WRONG(cublasSgemmStridedBatched(h, N, N, 4, 4, 4, &one, x, 4, 16, y, 3, 16, &zero, z, 4, 16, 1));
    WRONG(cublasSgemmStridedBatched(h, N, N, 4, 4, 4, &one, x, 4, 16, y, 4, 16, &zero, z, 3, 16, 1));
    WRONG(cublasGemmEx(h, N, N, 4, 4, 4, &one, x, CUDA_R_32F, 3, y, CUDA_R_32F, 4, &zero, z, CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    WRONG(cublasGemmEx(h, N, N, 4, 4, 4, &one, x, CUDA_R_32F, 4, y, CUDA_R_32F, 3, &zero, z, CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    WRONG(cublasGemmEx(h, N, N, 4, 4, 4, &one, x, CUDA_R_32F, 4, y, CUDA_R_32F, 4, &zero, z, CUDA_R_32F, 3, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    FINE(cublasSgemmBatched(h, N, N, 4, 4, 4, &one, NULL, 4, NULL, 4, &zero, NULL, 4, 0));
    WRONG(cublasSgemmBatched(h, N, N, 4, 4, 4, &one, NULL, 4, NULL, 4, &zero, NULL, 4, -1));
}

alignas(16) const double zeros[2] = {};

#define product_by(algorithm, a, b, c, compute) cublasGemmEx(h, N, N, 16, 16, 16, zeros, x, a, 16, y, b, 16, zeros, z, c, 16, (cublasComputeType_t)compute, (cublasGemmAlgo_t)algorithm)
#define product_of(...) product_by(CUBLAS_GEMM_DEFAULT, __VA_ARGS__)

static void types() {
    const cudaDataType all[] = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F};
    for (int compute : {64, 65, 68, 69, 70, 71, 74, 75, 77}) {
        printf("compute type %d:", compute);
        for (cudaDataType in : all)
            for (cudaDataType out : all)
                printf(" %d", product_of(in, in, out, compute)); // WRONG for most
        puts("");
    }
    WRONG(product_of(CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F));
    WRONG(product_of(CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, 5));
    FINE(product_of(CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, 0));
    FINE(product_by(5, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F));
    WRONG(product_by(500, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F));
}

static void precision() {
    fill(y, 1);
    for (float value : {1 + 0x1p-13f, 1 + 0x3p-12f, 1 + 0x1p-11f, 1 + 0x1p-9f, 1e5f}) {
        fill(x, value);
        for (int mode : {0, 1, 2, 3}) {
            float first;
            cublasSetMathMode(h, (cublasMath_t)mode);
            cublasSgemm(h, N, N, SIDE, SIDE, SIDE, &one, x, SIDE, y, SIDE, &zero, z, SIDE);
            cudaMemcpy(&first, z, 4, OUT);
            printf("%a in math mode %d: %a; by compute type", value, mode, first / SIDE);
            for (int compute : {68, 69, 74, 75, 77}) {
                cublasGemmEx(h, N, N, SIDE, SIDE, SIDE, &one, x, CUDA_R_32F, SIDE, y, CUDA_R_32F, SIDE, &zero, z, CUDA_R_32F, SIDE, (cublasComputeType_t)compute, CUBLAS_GEMM_DEFAULT);
                cudaMemcpy(&first, z, 4, OUT);
                printf(" %a", first / SIDE);
            }
            cublasSgemv(h, N, SIDE, SIDE, &one, x, SIDE, y, 1, &zero, z, 1);
            cudaMemcpy(&first, z, 4, OUT);
            printf("; gemv %a\n", first / SIDE);
        }
    }
}

static void surprises() {
    fill(x, NAN), fill(y, 2);
    cublasSscal(h, 4, &zero, x, 1);
    show_first("NaN scaled by 0", x);
    cublasSgemv(h, N, 4, 0, &one, x, 4, x, 1, &zero, y, 1);
    show_first("gemv with no columns", y);

    fill(x, 1 + 0x1p-13f), fill(y, 1);
    for (int thin = 0; thin < 4; thin++) {
        int m = thin == 1 ? 1 : 2, n = thin == 2 ? 1 : 2, k = thin == 3 ? 1 : 2;
        cublasGemmEx(h, N, N, m, n, k, &one, x, CUDA_R_32F, 2, y, CUDA_R_32F, 2, &zero, z, CUDA_R_32F, m, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_GEMM_DEFAULT);
        show_first("TF32 with short sides", z);
    }
    cublasSetMathMode(h, CUBLAS_TF32_TENSOR_OP_MATH);
    cublasSgemmStridedBatched(h, N, N, 64, 64, 64, &one, x, 64, 0, y, 64, 0, &zero, z, 64, 4096, 2);
    show_first("TF32 in a batch", z);
}

static void generators() {
    void *generator;
    WRONG(curandCreateGenerator(out(generator), 7));
    WRONG(curandCreateGenerator(NULL, 100));
    PROBE(curandDestroyGenerator(NULL));
    WRONG(curandSetStream(NULL, 0));
    AGAIN(curandSetPseudoRandomGeneratorSeed(NULL, 1));
    AGAIN(curandSetGeneratorOffset(NULL, 1));
    AGAIN(curandGenerateSeeds(NULL));
    AGAIN(curandGenerate(NULL, (unsigned *)x, 4));
    AGAIN(curandGenerateUniform(NULL, x, 4));
    FINE(curandCreateGenerator(out(generator), 101));
    FINE(curandGenerateSeeds(generator));
    FINE(curandGenerateUniform(generator, NULL, 0));
    FINE(curandGenerateUniform(generator, x, 3));
    show_first("with no seed", x);
    FINE(curandGenerateSeeds(generator));
    FINE(curandGenerateUniform(generator, x, 3));
    show_first("then", x);
    FINE(curandSetPseudoRandomGeneratorSeed(generator, 0));
    FINE(curandGenerateUniform(generator, x, 3));
    show_first("with the seed set again", x);
    FINE(curandDestroyGenerator(generator));
}

static void libraries() {
    cublasCreate(&h);
    x = on_device<float>(SIDE * SIDE), y = on_device<float>(SIDE * SIDE), z = on_device<float>(SIDE * SIDE);
    handles();
    vectors();
    matrices();
    products();
    types();
    precision();
    surprises();
    generators();
    cublasDestroy(h);
}
