// cuBLAS, cuRAND, graphs, and arrays of three dimensions. On a GPU it needs -lcublas -lcurand.
#include "../harness.h"
#include <cublas_v2.h>
#include <cuda_fp16.h>

#define SAY(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

// Not every toolkit has cuRAND's header.
extern "C" {
int curandCreateGenerator(void **, int), curandDestroyGenerator(void *);
int curandSetPseudoRandomGeneratorSeed(void *, unsigned long long), curandSetGeneratorOffset(void *, unsigned long long);
int curandGenerate(void *, unsigned *, size_t), curandGenerateUniform(void *, float *, size_t);
}

#define BLAS(T, L, l)                                                                              \
    static void blas_##L(cublasHandle_t h) {                                                       \
        T *a = filled<T>(4000, 1), *b = filled<T>(4000, 2), *c = filled<T>(4000, 3), two = 2, one = 1, zero = 0, sums[3]; \
        cublas##L##gemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 37, 20, 29, &two, a, 40, b, 30, &one, c, 38); \
        cublas##L##gemm(h, CUBLAS_OP_T, CUBLAS_OP_T, 9, 11, 13, &one, a, 14, b, 12, &zero, c + 1000, 9); \
        cublas##L##gemmStridedBatched(h, CUBLAS_OP_N, CUBLAS_OP_T, 4, 5, 6, &one, a, 4, 30, b, 5, 0, &two, c + 1200, 4, 20, 3); \
        digest(#L "gemm", c, 4000);                                                                \
        cublas##L##gemv(h, CUBLAS_OP_N, 7, 9, &two, a, 8, b, 2, &one, c + 2000, 3);                \
        cublas##L##gemv(h, CUBLAS_OP_T, 7, 9, &one, a, 8, b, -1, &zero, c + 2100, 1);              \
        cublas##L##ger(h, 5, 6, &two, a, 1, b, 2, c + 2200, 7);                                    \
        cublas##L##geam(h, CUBLAS_OP_T, CUBLAS_OP_N, 5, 8, &one, a, 8, &two, b, 5, c + 2300, 6);   \
        digest(#L "gemv", c, 4000);                                                                \
        cublas##L##axpy(h, 50, &two, a, 2, b, -3);                                                 \
        cublas##L##scal(h, 30, &two, b, 2);                                                        \
        cublas##L##copy(h, 20, a, 1, b + 200, 2);                                                  \
        cublas##L##swap(h, 20, a, 3, b + 300, 1);                                                  \
        digest(#L "axpy", b, 4000);                                                                \
        int places[2];                                                                             \
        cublasI##l##amax(h, 100, b, 1, places);                                                    \
        cublasI##l##amin(h, 100, a + 5, 2, places + 1);                                            \
        cublas##L##dot(h, 100, a, 1, b, 2, sums);                                                  \
        cublas##L##asum(h, 100, a, 3, sums + 1);                                                   \
        cublas##L##nrm2(h, 100, a, 1, sums + 2);                                                   \
        printf("%d %d %g %g %.4g\n", places[0], places[1], sums[0], sums[1], sums[2]);             \
        cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);                                       \
        cublas##L##dot(h, 10, a, 1, b, 1, c);                                                      \
        cublas##L##axpy(h, 10, c, a, 1, c + 1, 1);                                                 \
        cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);                                         \
        T host[12] = {1, 2, 3, 4, 5, 6};                                                           \
        cublasSetMatrix(2, 2, sizeof(T), host, 3, c + 20, 4);                                      \
        cublasSetVector(3, sizeof(T), host, 2, c + 30, 1);                                         \
        cublasGetMatrix(2, 2, sizeof(T), c, 5, host, 2);                                           \
        cublasGetVector(3, sizeof(T), c + 20, 5, host + 4, 1);                                     \
        printf("%g %g %g %g\n", host[0], host[3], host[4], host[6]);                               \
        digest(#L " on the device", c, 4000);                                                      \
    }
BLAS(float, S, s)
BLAS(double, D, d)

static void mixed_types(cublasHandle_t h) {
    half *a = filled<half>(512, 1, 4), *b = filled<half>(512, 2, 4), *c = filled<half>(512, 3, 4), one = 1;
    float *d = filled<float>(512, 4), two = 2, *pointers[] = {d, d + 16, d + 100, d + 116, d + 300, d + 316}, **table;
    cublasHgemm(h, CUBLAS_OP_N, CUBLAS_OP_T, 16, 16, 16, &one, a, 16, b, 16, &one, c, 16);
    cublasGemmEx(h, CUBLAS_OP_T, CUBLAS_OP_N, 16, 8, 16, &two, a, CUDA_R_16F, 16, c, CUDA_R_16F, 16, &two, d + 384, CUDA_R_32F, 16, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    cudaMalloc(&table, sizeof pointers);
    cudaMemcpy(table, pointers, sizeof pointers, cudaMemcpyHostToDevice);
    cublasSgemmBatched(h, CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, &two, table, 4, table + 2, 4, &two, table + 4, 4, 2);
    digest("mixed types", d, 512);
}

static void random_numbers() {
    void *generator;
    unsigned *bits = filled<unsigned>(10000, 0);
    curandCreateGenerator(&generator, 100);
    curandSetPseudoRandomGeneratorSeed(generator, 0x123456789ab);
    curandGenerate(generator, bits, 10000);
    digest("curandGenerate", bits, 10000);
    curandGenerateUniform(generator, (float *)bits, 5000);
    digest("curandGenerateUniform", bits, 10000);
    curandSetGeneratorOffset(generator, 1000003);
    curandGenerate(generator, bits, 5000);
    digest("from an offset", bits, 10000);
    curandSetPseudoRandomGeneratorSeed(generator, 7);
    curandGenerate(generator, bits, 5000);
    digest("with a new seed", bits, 10000);
    curandDestroyGenerator(generator);
}

__global__ void scale(int *data, int factor) {
    data[threadIdx.x] = factor * data[threadIdx.x] + threadIdx.x;
}

static void count_call(void *count) {
    ++*(int *)count;
}

static void captured_graph() {
    int *data = filled<int>(64, 1), calls = 0;
    cudaStream_t stream, side;
    cudaEvent_t fork, join;
    cudaGraph_t graph, clone;
    cudaGraphExec_t exec;
    cudaStreamCaptureStatus status;
    cudaStreamCreate(&stream), cudaStreamCreate(&side), cudaEventCreate(&fork), cudaEventCreate(&join);
    SAY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    cudaStreamIsCapturing(stream, &status);
    cudaEventRecord(fork, stream);
    cudaStreamWaitEvent(side, fork);
    scale<<<1, 32, 0, stream>>>(data, 2);
    scale<<<1, 32, 0, side>>>(data + 32, 3);
    cudaEventRecord(join, side);
    cudaStreamWaitEvent(stream, join);
    cudaMemcpyAsync(data, data + 40, 16, cudaMemcpyDeviceToDevice, stream);
    cudaMemsetAsync(data + 63, 1, 4, stream);
    cudaLaunchHostFunc(stream, count_call, &calls);
    SAY(cudaStreamEndCapture(stream, &graph));
    digest("captured, not run", data, 64);
    size_t nodes;
    cudaGraphGetNodes(graph, nullptr, &nodes);
    cudaGraphClone(&clone, graph);
    SAY(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    cudaGraphDestroy(graph);
    cudaGraphExecUpdateResultInfo info;
    SAY(cudaGraphExecUpdate(exec, clone, &info));
    cudaGraphUpload(exec, stream);
    for (int i = 0; i < 3; i++)
        cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    printf("status %d, %zu nodes, %d calls\n", status, nodes, calls);
    digest("captured", data, 64);
    cudaGraphExecDestroy(exec);
}

static void graph_by_hand() {
    int *data = filled<int>(64, 2), factor = 2, calls = 0;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaGraphNode_t kernel, fill, copy, box, host, empty;
    void *arguments[] = {&data, &factor};
    cudaKernelNodeParams launch = {(void *)scale, 1, 64, 0, arguments};
    cudaMemsetParams values = {data, 0, 1234567, 4, 10, 1};
    cudaHostNodeParams call = {count_call, &calls};
    cudaMemcpy3DParms rows = {.srcPtr = {data, 16}, .dstPtr = {data + 50, 16}, .extent = {8, 2, 1}, .kind = cudaMemcpyDeviceToDevice};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch);
    cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &values);
#if CUDART_VERSION < 13000
    cudaGraphAddDependencies(graph, &fill, &kernel, 1);
#else
    cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1);
#endif
    cudaGraphAddEmptyNode(&empty, graph, &kernel, 1);
    cudaGraphAddMemcpyNode1D(&copy, graph, &empty, 1, data + 40, data, 16, cudaMemcpyDeviceToDevice);
    cudaGraphAddMemcpyNode(&box, graph, &copy, 1, &rows);
    cudaGraphAddHostNode(&host, graph, &box, 1, &call);
    factor = 3, values.value = 7;
    cudaGraphKernelNodeSetParams(kernel, &launch), cudaGraphMemsetNodeSetParams(fill, &values);
    cudaGraphMemcpyNodeSetParams(box, &rows), cudaGraphHostNodeSetParams(host, &call);
    SAY(cudaGraphInstantiateWithFlags(&exec, graph, 0));
    cudaGraphLaunch(exec, 0);
    factor = 5, values.value = 9;
    cudaGraphExecKernelNodeSetParams(exec, kernel, &launch), cudaGraphExecMemsetNodeSetParams(exec, fill, &values);
    cudaGraphExecMemcpyNodeSetParams(exec, box, &rows), cudaGraphExecHostNodeSetParams(exec, host, &call);
    SAY(cudaGraphLaunch(exec, 0));
    digest("by hand", data, 64);
    printf("%d calls\n", calls);
}

__global__ void paint(cudaSurfaceObject_t volume, cudaSurfaceObject_t layers, cudaSurfaceObject_t flat) {
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    surf3Dwrite(surf3Dread<float>(volume, 4 * x, y, z) + 16 * z, volume, 4 * x, y, z);
    surf2DLayeredwrite((float)(x + 10 * y + 100 * z), layers, 4 * x, y, z);
    if (z == 0)
        surf2Dwrite(make_uchar4(x, y, 3, 4), flat, 4 * (x - 1), y, cudaBoundaryModeZero);
}

__global__ void look(float *out, cudaTextureObject_t volume, cudaTextureObject_t layers, cudaSurfaceObject_t flat) {
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    float *own = out + 4 * (x + 8 * y + 32 * z);
    own[0] = tex3D<float>(volume, x + 0.25f, y, z + 0.75f);
    own[1] = tex2DLayered<float>(layers, x + 1.5f, y - 0.75f, z + 1);
    own[2] = surf2Dread<uchar4>(flat, 4 * (x + 2), y - 1, cudaBoundaryModeClamp).x;
    own[3] = surf2Dread<uchar4>(flat, 4 * x, y + 2, cudaBoundaryModeZero).y;
}

static void arrays() {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>(), pixel = cudaCreateChannelDesc<uchar4>();
    cudaExtent extent = {8, 4, 3}, bytes = {32, 4, 3};
    cudaResourceDesc resources[3] = {};
    cudaMalloc3DArray(&resources[0].res.array.array, &format, extent, cudaArraySurfaceLoadStore);
    cudaMalloc3DArray(&resources[1].res.array.array, &format, extent, cudaArraySurfaceLoadStore | cudaArrayLayered);
    cudaMallocArray(&resources[2].res.array.array, &pixel, 8, 4, cudaArraySurfaceLoadStore);
    cudaMemcpy2DToArray(resources[2].res.array.array, 0, 0, filled<int>(32, 5), 32, 32, 4, cudaMemcpyDeviceToDevice);
    cudaPitchedPtr box = {filled<float>(96, 1), 32, 32, 4};
    SAY(cudaMemset3D(box, 0, {8, 2, 2}));
    SAY(cudaMemset3DAsync(box, 0, {4, 4, 3}, 0));
    cudaMemcpy3DParms copy = {.srcPtr = box, .dstArray = resources[0].res.array.array, .extent = extent, .kind = cudaMemcpyDeviceToDevice};
    SAY(cudaMemcpy3DAsync(&copy, 0));
    cudaArrayGetInfo(nullptr, &bytes, nullptr, copy.dstArray);
    cudaSurfaceObject_t surfaces[3];
    cudaTextureObject_t textures[2];
    cudaTextureDesc how = {{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
    for (int i = 0; i < 3; i++)
        cudaCreateSurfaceObject(surfaces + i, resources + i);
    for (int i = 0; i < 2; i++)
        cudaCreateTextureObject(textures + i, resources + i, &how, nullptr);
    float *out = filled<float>(384, 0);
    paint<<<1, dim3(8, 4, 3)>>>(surfaces[0], surfaces[1], surfaces[2]);
    look<<<1, dim3(8, 4, 3)>>>(out, textures[0], textures[1], surfaces[2]);
    digest("surfaces", out, 384);
    copy = {.srcArray = resources[0].res.array.array, .srcPos = {1, 1, 1}, .dstPtr = box, .extent = {5, 2, 2}, .kind = cudaMemcpyDeviceToDevice};
    SAY(cudaMemcpy3D(&copy));
    digest("from an array", (float *)box.ptr, 96);
    printf("depth %zu\n", bytes.depth);
    cudaDestroySurfaceObject(surfaces[0]);
}

static void tuning() {
    cudaStream_t stream;
    cudaMemPool_t pool;
    cudaFuncCache cache;
    cudaStreamAttrValue value = {};
    unsigned long long threshold = 1 << 20;
    unsigned flags;
    int priority;
    size_t stack;
    cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -2);
    cudaStreamGetPriority(stream, &priority), cudaStreamGetFlags(stream, &flags), cudaDeviceGetCacheConfig(&cache);
    SAY(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
    SAY(cudaCtxResetPersistingL2Cache());
    SAY(cudaDeviceGetDefaultMemPool(&pool, 0));
    SAY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    SAY(cudaMemPoolTrimTo(pool, 0));
    SAY(cudaDeviceSetLimit(cudaLimitStackSize, 1030));
    cudaDeviceGetLimit(&stack, cudaLimitStackSize);
    printf("priority %d, flags %u, cache %d, stack %zu\n", priority, flags, cache, stack);
}

int main() {
    cublasHandle_t handle;
    cublasCreate(&handle);
    blas_S(handle);
    blas_D(handle);
    mixed_types(handle);
    cublasDestroy(handle);
    random_numbers();
    captured_graph();
    graph_by_hand();
    arrays();
    tuning();
}
