// The calls that the runtime exports and the recorded programs beside this one leave out. It prints
// nothing, and checks the results itself. With an argument it asks for OpenGL, which it lacks.
#include <assert.h>
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <string.h>

#define OK(call) assert((int)(call) == 0)

// Not every toolkit has headers for these.
extern "C" {
int curandCreateGenerator(void **generator, int kind);
int curandSetStream(void *generator, cudaStream_t stream);
int curandDestroyGenerator(void *generator);
cudaError_t cudaGLSetGLDevice(int device);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, unsigned buffer, unsigned flags);
}

// Only some versions of the headers lead to these, so they are called by the linker's names.
cudaError_t advise_v2(const void *, size_t, cudaMemoryAdvise, cudaMemLocation) asm("cudaMemAdvise_v2");
cudaError_t prefetch_v2(const void *, size_t, cudaMemLocation, unsigned, cudaStream_t) asm("cudaMemPrefetchAsync_v2");
cudaError_t launch_graph_ptsz(cudaGraphExec_t, cudaStream_t) asm("cudaGraphLaunch_ptsz");
cudaError_t get_kernel(void **, const void *) asm("__cudaGetKernel");
cudaError_t launch_kernel(void *, dim3, dim3, void **, size_t, cudaStream_t) asm("__cudaLaunchKernel");
cudaError_t launch_kernel_ptsz(void *, dim3, dim3, void **, size_t, cudaStream_t) asm("__cudaLaunchKernel_ptsz");

__managed__ int total;
__device__ int amount;

__global__ void add_amount() {
    total += amount;
}

static void kernels_and_symbols() {
    int five = 5, got = 0, blocks = 0;
    OK(cudaMemcpyToSymbol(amount, &five, sizeof five));
    OK(cudaMemcpyFromSymbol(&got, amount, sizeof got));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void *)add_amount, 32, 0));
    assert(got == 5 && blocks > 0);

    void *kernel;
    OK(get_kernel(&kernel, (const void *)add_amount));
    OK(launch_kernel(kernel, 1, 1, nullptr, 0, 0));
    OK(launch_kernel_ptsz(kernel, 1, 1, nullptr, 0, 0));
    OK(cudaLaunchCooperativeKernel((const void *)add_amount, 1, 1, nullptr, 0, 0));
    OK(cudaDeviceSynchronize());
    assert(total == 15);

    cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
    OK(advise_v2(&total, sizeof total, cudaMemAdviseSetPreferredLocation, device));
    OK(prefetch_v2(&total, sizeof total, device, 0, 0));
}

static void graph() {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add_amount<<<1, 1, 0, stream>>>();
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiateWithFlags(&exec, graph, 0));

    total = 0;
    OK(launch_graph_ptsz(exec, 0));
    OK(cudaStreamSynchronize(cudaStreamPerThread));
    assert(total == 5);
    OK(cudaStreamDestroy(stream));
}

static void rows_and_arrays() {
    void *rows, *pinned;
    size_t pitch;
    OK(cudaMallocPitch(&rows, &pitch, 4, 2));
    OK(cudaMallocHost(&pinned, 8));
    OK(cudaMemset(rows, 'a', 2 * pitch));
    OK(cudaMemcpy2D(pinned, 4, rows, pitch, 4, 2, cudaMemcpyDeviceToHost));
    assert(memcmp(pinned, "aaaaaaaa", 8) == 0);

    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaTextureDesc how = {};
    cudaTextureObject_t texture;
    OK(cudaMallocArray(&resource.res.array.array, &format, 4, 4));
    OK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
    OK(cudaDestroyTextureObject(texture));
    OK(cudaFreeArray(resource.res.array.array));
    OK(cudaFreeHost(pinned));
    OK(cudaFree(rows));
}

// Two products of matrices with one element each, in managed memory.
template <class T> struct Batch {
    T a[2], b[2], c[2];
    T *pointers[6];
};

template <class T> Batch<T> *new_batch() {
    Batch<T> *batch;
    OK(cudaMallocManaged(&batch, sizeof *batch));
    *batch = {{2.0, 3.0}, {4.0, 5.0}, {0.0, 0.0}, {batch->a, batch->a + 1, batch->b, batch->b + 1, batch->c, batch->c + 1}};
    return batch;
}

template <class T> void check_batch(Batch<T> *batch) {
    OK(cudaDeviceSynchronize());
    assert((float)batch->c[0] == 8 && (float)batch->c[1] == 15);
    OK(cudaFree(batch));
}

static void batched_products(cublasHandle_t handle) {
    const cublasOperation_t N = CUBLAS_OP_N;
    double one = 1, zero = 0;
    Batch<double> *d = new_batch<double>();
    OK(cublasDgemmBatched(handle, N, N, 1, 1, 1, &one, d->pointers, 1, d->pointers + 2, 1, &zero, d->pointers + 4, 1, 2));
    check_batch(d);

    half half_one = 1.0, half_zero = 0.0;
    Batch<half> *h = new_batch<half>();
    OK(cublasHgemmBatched(handle, N, N, 1, 1, 1, &half_one, h->pointers, 1, h->pointers + 2, 1, &half_zero, h->pointers + 4, 1, 2));
    check_batch(h);

    h = new_batch<half>();
    OK(cublasHgemmStridedBatched(handle, N, N, 1, 1, 1, &half_one, h->a, 1, 1, h->b, 1, 1, &half_zero, h->c, 1, 1, 2));
    check_batch(h);
}

static void libraries() {
    cudaStream_t stream, got_stream;
    cublasHandle_t handle;
    cublasMath_t mode;
    OK(cudaStreamCreate(&stream));
    OK(cublasCreate(&handle));
    OK(cublasSetStream(handle, stream));
    OK(cublasGetStream(handle, &got_stream));
    OK(cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH));
    OK(cublasGetMathMode(handle, &mode));
    assert(got_stream == stream && mode == CUBLAS_PEDANTIC_MATH);
    assert(strcmp(cublasGetStatusName(CUBLAS_STATUS_SUCCESS), "CUBLAS_STATUS_SUCCESS") == 0);
    assert(strlen(cublasGetStatusString(CUBLAS_STATUS_INVALID_VALUE)) > 0);
    batched_products(handle);
    OK(cublasDestroy(handle));

    void *generator;
    OK(curandCreateGenerator(&generator, 100));
    OK(curandSetStream(generator, stream));
    OK(curandDestroyGenerator(generator));
}

// rules/tuning.h makes these calls too, but only under their usual names.
static void tuning() {
    cudaStream_t stream;
    cudaStreamAttrValue value = {};
    cudaMemPool_t pool;
    void *buffer;
    OK(cudaGLSetGLDevice(0));
    OK(cudaStreamCreateWithPriority(&stream, cudaStreamDefault, -1));
    OK(cudaStreamCopyAttributes(0, stream));
    OK(cudaStreamGetAttribute(0, cudaStreamAttributePriority, &value));
    assert(value.priority == -1);
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaMallocFromPoolAsync(&buffer, 4, pool, 0));
    OK(cudaFreeAsync(buffer, 0));
}

int main(int count, char **) {
    cudaGraphicsResource_t resource;
    if (count > 1)
        return cudaGraphicsGLRegisterBuffer(&resource, 1, 0);
    kernels_and_symbols();
    graph();
    rows_and_arrays();
    libraries();
    tuning();
}
