// Which calls make the host wait, and for what. A slow kernel is put in a stream, one call is made,
// and a query then shows whether the kernel has ended. waiting.out is what an H200 printed.
#include <functional>
#include <stdio.h>
#include <unistd.h>

enum { BYTES = 256, NAPS = 40 };

__global__ void slow() {
    for (int i = 0; i < NAPS; i++)
        __nanosleep(1000000);
}

__device__ char symbol[BYTES];

static cudaStream_t blocking, other, non_blocking;
static cudaEvent_t ended, mark;
static char *device, *pinned, pageable[2 * BYTES];
alignas(4096) static char registered[4096];
static void *victim;
static cudaArray_t array;

// The call is tried behind a kernel in each of three streams.
static void probe(const char *name, std::function<void()> prepare, std::function<void()> call) {
    printf("%s:", name);
    for (cudaStream_t stream : {cudaStreamLegacy, blocking, non_blocking}) {
        prepare();
        cudaDeviceSynchronize();
        slow<<<1, 1, 0, stream>>>();
        cudaEventRecord(ended, stream);
        call();
        printf(" %s", cudaEventQuery(ended) == cudaSuccess ? "waits" : "-");
        cudaDeviceSynchronize();
    }
    printf(", error %d\n", cudaGetLastError());
}

#define PROBE(...) probe(#__VA_ARGS__, [] {}, [] { __VA_ARGS__; })
#define PROBE_AFTER(first, ...) probe(#first ", " #__VA_ARGS__, [] { first; }, [] { __VA_ARGS__; })
#define COPY(to, from) \
    PROBE(cudaMemcpy(to, from + BYTES, BYTES, cudaMemcpyDefault)); \
    PROBE(cudaMemcpyAsync(to, from + BYTES, BYTES, cudaMemcpyDefault, blocking))

static void copies() {
    COPY(device, device);
    COPY(device, pinned);
    COPY(device, pageable);
    COPY(device, registered);
    COPY(pinned, device);
    COPY(pinned, pinned);
    COPY(pinned, pageable);
    COPY(pageable, device);
    COPY(pageable, pinned);
    COPY(pageable, pageable);
    COPY(registered, device);
    COPY(registered, pinned);
    PROBE(cudaMemcpyAsync(pinned, pinned + BYTES, BYTES, cudaMemcpyHostToHost, blocking));
    PROBE(cudaMemcpyAsync(pinned, pinned + BYTES, BYTES, cudaMemcpyDeviceToDevice, blocking));
    PROBE(cudaMemcpy2DAsync(pinned, 32, pinned + BYTES, 32, 16, 4, cudaMemcpyHostToHost, blocking));
    PROBE(cudaMemcpy2DAsync(pageable, 32, device, 32, 16, 4, cudaMemcpyDeviceToHost, blocking));
    PROBE(cudaMemcpy2D(device, 32, pageable, 32, 16, 4, cudaMemcpyHostToDevice));
    PROBE(cudaMemcpy(pageable, device, 0, cudaMemcpyDeviceToHost));
    PROBE(cudaMemcpyToSymbol(symbol, pageable, BYTES));
    PROBE(cudaMemcpyToSymbol(symbol, device, BYTES, 0, cudaMemcpyDeviceToDevice));
    PROBE(cudaMemcpyFromSymbol(pageable, symbol, BYTES));
    PROBE(cudaMemcpyToSymbolAsync(symbol, pageable, BYTES, 0, cudaMemcpyHostToDevice, blocking));
}

static void memsets() {
    PROBE(cudaMemset(device, 0, BYTES));
    PROBE(cudaMemset(pinned, 0, BYTES));
    PROBE(cudaMemsetAsync(pinned, 0, BYTES, blocking));
    PROBE(cudaMemset2D(pinned, 32, 0, 16, 4));
    PROBE(cudaMemset3D(make_cudaPitchedPtr(pinned, 32, 16, 2), 0, make_cudaExtent(16, 2, 2)));
}

static void allocations() {
    static cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    PROBE(cudaMalloc(&victim, BYTES));
    PROBE(cudaMallocHost(&victim, BYTES));
    PROBE(cudaMallocAsync(&victim, BYTES, blocking));
    PROBE(cudaFree(0));
    PROBE_AFTER(cudaMalloc(&victim, BYTES), cudaFree(victim));
    PROBE_AFTER(cudaMalloc(&victim, BYTES), cudaFreeAsync(victim, blocking));
    PROBE_AFTER(cudaMallocAsync(&victim, BYTES, blocking), cudaFree(victim));
    PROBE_AFTER(cudaMallocAsync(&victim, BYTES, blocking), cudaFreeAsync(victim, blocking));
    PROBE_AFTER(cudaMallocHost(&victim, BYTES), cudaFreeHost(victim));
    PROBE_AFTER(cudaMallocArray(&array, &format, 4, 4), cudaFreeArray(array));
    PROBE_AFTER(cudaHostRegister(pageable, BYTES, 0), cudaHostUnregister(pageable));
}

static void streams() {
    static cudaStream_t made;
    PROBE(cudaDeviceSynchronize());
    PROBE(cudaStreamSynchronize(0));
    PROBE(cudaStreamSynchronize(blocking));
    PROBE(cudaStreamSynchronize(other));
    PROBE(cudaStreamSynchronize(cudaStreamPerThread));
    PROBE(cudaMemsetAsync(device, 0, BYTES, other), cudaStreamSynchronize(other));
    PROBE(cudaEventRecord(mark, 0), cudaEventSynchronize(mark));
    PROBE(cudaEventRecord(mark, other), cudaEventSynchronize(mark));
    PROBE(cudaStreamWaitEvent(other, ended), cudaStreamSynchronize(other));
    PROBE(cudaStreamWaitEvent(other, mark), cudaStreamSynchronize(other));
    PROBE(cudaStreamQuery(blocking));
    PROBE(while (cudaStreamQuery(0)));
    PROBE(while (cudaStreamQuery(other)));
    PROBE(while (cudaStreamQuery(blocking)));
    PROBE(cudaLaunchHostFunc(blocking, [](void *) {}, 0));
    PROBE(cudaStreamAddCallback(blocking, [](cudaStream_t, cudaError_t, void *) {}, 0, 0));
    PROBE_AFTER(cudaStreamCreate(&made), cudaStreamDestroy(made));
    PROBE(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
}

int main() {
    cudaStreamCreate(&blocking);
    cudaStreamCreate(&other);
    cudaStreamCreateWithFlags(&non_blocking, cudaStreamNonBlocking);
    cudaEventCreate(&ended);
    cudaEventCreate(&mark);
    cudaMalloc(&device, 2 * BYTES);
    cudaMemset(device, 0, 2 * BYTES);
    cudaMallocHost(&pinned, 2 * BYTES);
    cudaHostRegister(registered, sizeof registered, 0);

    puts("The kernel is in the default stream, in `blocking`, and in `non_blocking`.");
    copies();
    memsets();
    allocations();
    streams();
}
