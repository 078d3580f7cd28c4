// The calls of the runtime that no other program here makes. calls.out is what an H200 printed.
// With an argument it makes the calls for managed memory instead, and checks them itself.
#include <assert.h>
#include <initializer_list>
#include <stdio.h>
#include <string.h>

// Not every toolkit has their header.
extern "C" cudaError_t cudaProfilerStart(void);
extern "C" cudaError_t cudaProfilerStop(void);

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // courses still make those calls

#define SAY(call) printf("%s: %s\n", #call, cudaGetErrorName(call))
#define SHOW(value) printf("  %s = %lld\n", #value, (long long)(value))

__device__ int table[4] = {1, 2, 3, 4};

__global__ void add(int *values, int amount) {
    __shared__ int staged[32];
    staged[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x] + amount;
}

static void show_bytes(const void *bytes, int count) {
    printf(" ");
    for (int i = 0; i < count; i++)
        printf(" %d", ((const unsigned char *)bytes)[i]);
    puts("");
}

static void device() {
    int number = -1, least, greatest;
    size_t limit, left, total;
    SAY(cudaSetDeviceFlags(cudaDeviceMapHost));
    SAY(cudaGetDeviceCount(&number));
    SHOW(number > 0);
    SAY(cudaGetDevice(&number));
    SHOW(number);
    SAY(cudaDeviceCanAccessPeer(&number, 0, 0));
    SHOW(number);
    SAY(cudaDeviceCanAccessPeer(&number, 0, 99));
    SAY(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    SHOW(limit);
    SAY(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    SAY(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    SHOW(limit);
    SAY(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    SHOW(least);
    SHOW(greatest);
    SAY(cudaMemGetInfo(&left, &total));
    SHOW(left > 0 && left <= total);
    SAY(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
    SAY(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeFourByte));
    SAY(cudaProfilerStart());
    SAY(cudaProfilerStop());
}

static void kernels() {
    int *values, amount = 5, blocks, got[2] = {10, 20};
    void *arguments[] = {&values, &amount};
    cudaFuncAttributes it;
    SAY(cudaFuncSetCacheConfig(add, cudaFuncCachePreferNone));
    SAY(cudaFuncSetSharedMemConfig(add, cudaSharedMemBankSizeDefault));
    SAY(cudaFuncGetAttributes(&it, add));
    SHOW(it.sharedSizeBytes);
    SHOW(it.maxThreadsPerBlock);
    SAY(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, add, 512, 0, 0));
    SHOW(blocks);
    cudaMalloc(&values, sizeof got);
    cudaMemcpy(values, got, sizeof got, cudaMemcpyHostToDevice);
    SAY(cudaLaunchKernel((void *)add, 1, 2, arguments, 0, 0));
    cudaLaunchConfig_t how = {dim3(1), dim3(1)};
    SAY(cudaLaunchKernelExC(&how, (void *)add, arguments));
    cudaMemcpy(got, values, sizeof got, cudaMemcpyDeviceToHost);
    SHOW(got[0]);
    SHOW(got[1]);
}

static void streams() {
    cudaStream_t first, second;
    cudaEvent_t event;
    int *values, *pinned, calls = 0;
    float time;
    SAY(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
    SAY(cudaStreamCreateWithPriority(&second, cudaStreamDefault, -1));
    SAY(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    SAY(cudaHostAlloc(&pinned, 8, cudaHostAllocDefault));
    SAY(cudaMallocAsync(&values, 8, first));
    SAY(cudaMemsetAsync(values, 1, 8, first));
    SAY(cudaEventRecordWithFlags(event, first, cudaEventRecordDefault));
    SAY(cudaStreamWaitEvent(second, event, 0));
    add<<<1, 2, 0, second>>>(values, 1);
    cudaMemcpyAsync(pinned, values, 8, cudaMemcpyDeviceToHost, second);
    SAY(cudaFreeAsync(values, second));
    cudaHostFn_t twice = [](void *count) { *(int *)count += 2; };
    cudaStreamCallback_t tenfold = [](cudaStream_t, cudaError_t, void *count) {
        *(int *)count *= 10;
    };
    SAY(cudaLaunchHostFunc(second, twice, &calls));
    SAY(cudaStreamAddCallback(second, tenfold, &calls, 0));
    cudaStreamSynchronize(second);
    SHOW(calls);
    show_bytes(pinned, 8);
    SAY(cudaStreamQuery(second));
    SAY(cudaEventQuery(event));
    SAY(cudaEventElapsedTime(&time, event, event)); // warpglass: allow invalid-call
    SAY(cudaEventDestroy(event));
}

static void symbols() {
    int *address, changed = 30, got[4];
    size_t size;
    SAY(cudaGetSymbolSize(&size, table));
    SHOW(size);
    SAY(cudaGetSymbolAddress((void **)&address, table));
    add<<<1, 2>>>(address, 100);
    SAY(cudaMemcpyToSymbolAsync(table, &changed, 4, 8, cudaMemcpyHostToDevice, 0));
    SAY(cudaMemcpyFromSymbolAsync(got, table, 16, 0, cudaMemcpyDeviceToHost, 0));
    cudaDeviceSynchronize();
    for (int i = 0; i < 4; i++)
        SHOW(got[i]);
}

static void rows_and_boxes() {
    unsigned char counted[24], got[24] = {0};
    for (int i = 0; i < 24; i++)
        counted[i] = i;
    cudaPitchedPtr box;
    SAY(cudaMalloc3D(&box, make_cudaExtent(4, 3, 2)));
    SHOW(box.pitch);
    cudaMemcpy3DParms copy = {0};
    copy.srcPtr = make_cudaPitchedPtr(counted, 4, 4, 3);
    copy.dstPtr = box;
    copy.extent = make_cudaExtent(4, 3, 2);
    copy.kind = cudaMemcpyHostToDevice;
    SAY(cudaMemcpy3D(&copy));
    SAY(cudaMemset2D(box.ptr, box.pitch, 77, 2, 2));
    SAY(cudaMemset2DAsync((char *)box.ptr + 3, box.pitch, 88, 1, 4, 0));
    SAY(cudaMemcpy2DAsync(got, 4, box.ptr, box.pitch, 4, 6, cudaMemcpyDeviceToHost, 0));
    cudaDeviceSynchronize();
    show_bytes(got, 24);

    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar2>(), read;
    cudaMallocArray(&array, &format, 4, 3);
    SAY(cudaGetChannelDesc(&read, array));
    SHOW(read.x + read.y + read.z);
    SAY(cudaMemcpyToArray(array, 0, 0, counted, 24, cudaMemcpyHostToDevice));
    SAY(cudaMemcpy2DFromArray(got, 4, array, 2, 1, 4, 2, cudaMemcpyDeviceToHost));
    show_bytes(got, 8);
}

static void host_memory() {
    alignas(4096) static int own[1024] = {1, 2};
    int *mapped, *values, plain;
    cudaPointerAttributes it;
    SAY(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped));
    SAY(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped));
    SAY(cudaHostGetDevicePointer(&mapped, own, 0));
    add<<<1, 2>>>(mapped, 40);
    cudaDeviceSynchronize();
    SHOW(own[0]);
    cudaMalloc(&values, 4);
    for (const int *pointer : {own, values, &plain}) {
        SAY(cudaPointerGetAttributes(&it, pointer));
        SHOW(it.type);
    }
    SAY(cudaHostUnregister(own));
}

static void reset() {
    int first;
    SAY(cudaDeviceReset());
    cudaMemcpyFromSymbol(&first, table, 4);
    SHOW(first);
}

static void managed() {
    int *both;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMallocManaged(&both, 8);
    both[0] = both[1] = 3;
#if CUDART_VERSION < 13000
    int place = 0;
#else
    cudaMemLocation place = {cudaMemLocationTypeDevice, 0};
#endif
    assert(cudaMemAdvise(both, 8, cudaMemAdviseSetPreferredLocation, place) == cudaSuccess);
    assert(cudaMemAdvise(both, 1 << 24, cudaMemAdviseSetReadMostly, place) != cudaSuccess);
    assert(cudaStreamAttachMemAsync(stream, both) == cudaSuccess);
    assert(cudaMemPrefetchAsync(both, 8, place, 0) == cudaSuccess);
    add<<<1, 2, 0, stream>>>(both, 1);
    cudaDeviceSynchronize();
    assert(both[0] == 4 && both[1] == 4);
}

int main(int count, char **) {
    if (count > 1)
        return managed(), 0;
    device();
    kernels();
    streams();
    symbols();
    rows_and_boxes();
    host_memory();
    reset();
}
