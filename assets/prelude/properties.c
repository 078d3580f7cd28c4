// The parts of the stand-in runtime that depend on the toolkit's version. warpglass compiles this
// with each program, so that cudaDeviceProp is laid out as the program expects.
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

const char *warpglass_device_name(void);

cudaError_t cudaRuntimeGetVersion(int *version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
    return cudaRuntimeGetVersion(version);
}

static int attribute(enum cudaDeviceAttr which) {
    int value = 0;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}

#define FIELD(field, name) it->field = (__typeof__(it->field))attribute(cudaDevAttr##name)

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *it, int device) {
    size_t left;
    int threads;
    cudaError_t result =
        cudaDeviceGetAttribute(it ? &threads : NULL, cudaDevAttrMaxThreadsPerBlock, device);
    if (result || !it)
        return result;
    memset(it, 0, sizeof *it);
    snprintf(it->name, sizeof it->name, "%s (simulated)", warpglass_device_name());
    FIELD(maxThreadsPerBlock, MaxThreadsPerBlock);
    FIELD(maxThreadsDim[0], MaxBlockDimX);
    FIELD(maxThreadsDim[1], MaxBlockDimY);
    FIELD(maxThreadsDim[2], MaxBlockDimZ);
    FIELD(maxGridSize[0], MaxGridDimX);
    FIELD(maxGridSize[1], MaxGridDimY);
    FIELD(maxGridSize[2], MaxGridDimZ);
    FIELD(sharedMemPerBlock, MaxSharedMemoryPerBlock);
    FIELD(totalConstMem, TotalConstantMemory);
    FIELD(warpSize, WarpSize);
    FIELD(memPitch, MaxPitch);
    FIELD(regsPerBlock, MaxRegistersPerBlock);
    FIELD(textureAlignment, TextureAlignment);
    FIELD(texturePitchAlignment, TexturePitchAlignment);
    FIELD(multiProcessorCount, MultiProcessorCount);
    FIELD(canMapHostMemory, CanMapHostMemory);
    FIELD(maxTexture1D, MaxTexture1DWidth);
    FIELD(maxTexture2D[0], MaxTexture2DWidth);
    FIELD(maxTexture2D[1], MaxTexture2DHeight);
    FIELD(maxTexture3D[0], MaxTexture3DWidth);
    FIELD(maxTexture3D[1], MaxTexture3DHeight);
    FIELD(maxTexture3D[2], MaxTexture3DDepth);
    FIELD(maxTexture1DLayered[0], MaxTexture1DLayeredWidth);
    FIELD(maxTexture1DLayered[1], MaxTexture1DLayeredLayers);
    FIELD(maxTexture2DLayered[0], MaxTexture2DLayeredWidth);
    FIELD(maxTexture2DLayered[1], MaxTexture2DLayeredHeight);
    FIELD(maxTexture2DLayered[2], MaxTexture2DLayeredLayers);
    FIELD(surfaceAlignment, SurfaceAlignment);
    FIELD(computePreemptionSupported, ComputePreemptionSupported);
    FIELD(persistingL2CacheMaxSize, MaxPersistingL2CacheSize);
    FIELD(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize);
    FIELD(concurrentKernels, ConcurrentKernels);
    FIELD(memoryBusWidth, GlobalMemoryBusWidth);
    FIELD(l2CacheSize, L2CacheSize);
    FIELD(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
    FIELD(asyncEngineCount, AsyncEngineCount);
    FIELD(unifiedAddressing, UnifiedAddressing);
    FIELD(major, ComputeCapabilityMajor);
    FIELD(minor, ComputeCapabilityMinor);
    FIELD(streamPrioritiesSupported, StreamPrioritiesSupported);
    FIELD(globalL1CacheSupported, GlobalL1CacheSupported);
    FIELD(localL1CacheSupported, LocalL1CacheSupported);
    FIELD(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
    FIELD(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
    FIELD(managedMemory, ManagedMemory);
    FIELD(concurrentManagedAccess, ConcurrentManagedAccess);
    FIELD(cooperativeLaunch, CooperativeLaunch);
    FIELD(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
    FIELD(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
    FIELD(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock);
    FIELD(hostRegisterSupported, HostRegisterSupported);
    FIELD(memoryPoolsSupported, MemoryPoolsSupported);
#if CUDART_VERSION < 13000
    FIELD(clockRate, ClockRate);
    FIELD(memoryClockRate, MemoryClockRate);
    FIELD(deviceOverlap, GpuOverlap);
    FIELD(maxTexture1DLinear, MaxTexture1DLinearWidth);
#endif
    return cudaMemGetInfo(&left, &it->totalGlobalMem);
}

// There is one to choose from.
cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
    (void)wanted;
    return cudaGetDevice(device);
}

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize(void) {
    return cudaDeviceSynchronize();
}

cudaError_t cudaThreadExit(void) {
    return cudaDeviceReset();
}
#endif
