// What the runtime answers to calls that are wrong. None of them harms a GPU.
#include <stdio.h>

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) __VA_ARGS__, show(#__VA_ARGS__, cudaPeekAtLastError())

__device__ int variable[4];

__global__ void empty() {
}

__global__ void __launch_bounds__(64) bounded() {
}

void show(const char *call, cudaError_t result) {
    cudaError_t last = cudaGetLastError();
    printf("%s: %s, %s; last %d, then %d\n", call, cudaGetErrorName(result), cudaGetErrorString(result), last, cudaGetLastError());
}

cudaError_t texture(int *texels, cudaTextureFilterMode filter, cudaTextureReadMode mode) {
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {texels, cudaCreateChannelDesc<int>(), 8, 2, 32};
    cudaTextureDesc how = {};
    how.filterMode = filter;
    how.readMode = mode;
    cudaTextureObject_t object;
    return cudaCreateTextureObject(&object, &resource, &how, NULL);
}

int main() {
    int host[64] = {0}, *device, *other, *pinned, number;
    float ms;
    SHOW(cudaMalloc(&device, 64));
    SHOW(cudaMalloc(&other, 0));
    SHOW(cudaMalloc(&other, (size_t)1 << 40));
    SHOW(cudaMalloc(&other, 64));
    SHOW(cudaMallocHost(&pinned, 64));
    SHOW(cudaMemcpy(device, host, 64, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 68, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, device + 1, 64, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, host, 64, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, device, 64, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, other, 64, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 64, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(device, pinned, 64, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(host, device, 64, cudaMemcpyDefault));
    SHOW(cudaMemcpy(host, device, 64, (cudaMemcpyKind)7));
    SHOW(cudaMemcpy(NULL, host, 64, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(NULL, NULL, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(host, 0, 64));
    SHOW(cudaMemset(device, 0, 68));
    SHOW(cudaMemcpyToSymbol(variable, host, 16));
    SHOW(cudaMemcpyToSymbol(variable, host, 20));
    SHOW(cudaMemcpyToSymbol("variable", host, 16));
    SHOW(cudaMemcpyToSymbol(variable, host, 16, 0, cudaMemcpyDeviceToHost));
    SHOW(texture(device, cudaFilterModeLinear, cudaReadModeElementType));
    SHOW(texture(device, cudaFilterModePoint, cudaReadModeNormalizedFloat));
    SHOW(cudaFree(NULL));
    SHOW(cudaFree(host));
    SHOW(cudaFree(device + 1));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFree(other));
    SHOW(cudaFree(other));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaSetDevice(99));
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 99));

    cudaEvent_t start, never;
    cudaEventCreate(&start);
    cudaEventCreate(&never);
    cudaEventRecord(start);
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaEventElapsedTime(&ms, start, never));

    LAUNCH(empty<<<1, 1024>>>());
    LAUNCH(empty<<<1, 1025>>>());
    LAUNCH(empty<<<0, 32>>>());
    LAUNCH(empty<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(empty<<<dim3(1, 65536), 1>>>());
    LAUNCH(empty<<<1, 32, 49152>>>());
    LAUNCH(empty<<<1, 32, 49153>>>());
    SHOW(cudaFuncSetAttribute(empty, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
    LAUNCH(empty<<<1, 32, 65536>>>());
    SHOW(cudaFuncSetAttribute(empty, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    LAUNCH(bounded<<<1, 64>>>());
    LAUNCH(bounded<<<1, 65>>>());
    SHOW(cudaDeviceSynchronize());

    int blocks, threads;
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, empty, 96, 20000));
    SHOW(cudaOccupancyMaxPotentialBlockSize(&number, &threads, empty));
    printf("%d blocks; best %d of %d\n", blocks, number, threads);
}
