// The parts of the stand-in runtime that depend on the toolkit's version. warpglass compiles this
// with each program, so that cudaDeviceProp is laid out as the program expects. The values come
// from cudaDeviceGetAttribute, whose numbers are the same in every version.
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

// The stand-in runtime defines this.
const char *warpglass_device_name(void);

// Has the runtime report a null argument, and record its error.
static cudaError_t refuse_null(void) {
    return cudaGetDevice(NULL);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    if (!version)
        return refuse_null();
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

// Sets a field, whatever its type, to the value of one of the device's attributes.
#define FILL(field, which) ((field) = (__typeof__(field))attribute(which))

static void fill_launch_limits(struct cudaDeviceProp *properties) {
    FILL(properties->maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock);
    FILL(properties->maxThreadsDim[0], cudaDevAttrMaxBlockDimX);
    FILL(properties->maxThreadsDim[1], cudaDevAttrMaxBlockDimY);
    FILL(properties->maxThreadsDim[2], cudaDevAttrMaxBlockDimZ);
    FILL(properties->maxGridSize[0], cudaDevAttrMaxGridDimX);
    FILL(properties->maxGridSize[1], cudaDevAttrMaxGridDimY);
    FILL(properties->maxGridSize[2], cudaDevAttrMaxGridDimZ);
    FILL(properties->warpSize, cudaDevAttrWarpSize);
    FILL(properties->regsPerBlock, cudaDevAttrMaxRegistersPerBlock);
    FILL(properties->sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock);
    FILL(properties->sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    FILL(properties->reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock);
}

static void fill_multiprocessors(struct cudaDeviceProp *properties) {
    FILL(properties->major, cudaDevAttrComputeCapabilityMajor);
    FILL(properties->minor, cudaDevAttrComputeCapabilityMinor);
    FILL(properties->multiProcessorCount, cudaDevAttrMultiProcessorCount);
    FILL(properties->maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor);
    FILL(properties->maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor);
    FILL(properties->regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor);
    FILL(properties->sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
}

static void fill_memory_sizes(struct cudaDeviceProp *properties) {
    FILL(properties->totalConstMem, cudaDevAttrTotalConstantMemory);
    FILL(properties->memPitch, cudaDevAttrMaxPitch);
    FILL(properties->memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth);
    FILL(properties->l2CacheSize, cudaDevAttrL2CacheSize);
    FILL(properties->persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize);
    FILL(properties->accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize);
}

static void fill_texture_limits(struct cudaDeviceProp *properties) {
    FILL(properties->textureAlignment, cudaDevAttrTextureAlignment);
    FILL(properties->texturePitchAlignment, cudaDevAttrTexturePitchAlignment);
    FILL(properties->maxTexture1D, cudaDevAttrMaxTexture1DWidth);
    FILL(properties->maxTexture2D[0], cudaDevAttrMaxTexture2DWidth);
    FILL(properties->maxTexture2D[1], cudaDevAttrMaxTexture2DHeight);
    FILL(properties->maxTexture3D[0], cudaDevAttrMaxTexture3DWidth);
    FILL(properties->maxTexture3D[1], cudaDevAttrMaxTexture3DHeight);
    FILL(properties->maxTexture3D[2], cudaDevAttrMaxTexture3DDepth);
    FILL(properties->maxTexture1DLayered[0], cudaDevAttrMaxTexture1DLayeredWidth);
    FILL(properties->maxTexture1DLayered[1], cudaDevAttrMaxTexture1DLayeredLayers);
    FILL(properties->maxTexture2DLayered[0], cudaDevAttrMaxTexture2DLayeredWidth);
    FILL(properties->maxTexture2DLayered[1], cudaDevAttrMaxTexture2DLayeredHeight);
    FILL(properties->maxTexture2DLayered[2], cudaDevAttrMaxTexture2DLayeredLayers);
    FILL(properties->surfaceAlignment, cudaDevAttrSurfaceAlignment);
}

static void fill_features(struct cudaDeviceProp *properties) {
    FILL(properties->canMapHostMemory, cudaDevAttrCanMapHostMemory);
    FILL(properties->computePreemptionSupported, cudaDevAttrComputePreemptionSupported);
    FILL(properties->concurrentKernels, cudaDevAttrConcurrentKernels);
    FILL(properties->asyncEngineCount, cudaDevAttrAsyncEngineCount);
    FILL(properties->unifiedAddressing, cudaDevAttrUnifiedAddressing);
    FILL(properties->streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported);
    FILL(properties->globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported);
    FILL(properties->localL1CacheSupported, cudaDevAttrLocalL1CacheSupported);
    FILL(properties->managedMemory, cudaDevAttrManagedMemory);
    FILL(properties->concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess);
    FILL(properties->cooperativeLaunch, cudaDevAttrCooperativeLaunch);
    FILL(properties->hostRegisterSupported, cudaDevAttrHostRegisterSupported);
    FILL(properties->memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported);
}

#if CUDART_VERSION < 13000
// CUDA 13 has removed these fields.
static void fill_removed_fields(struct cudaDeviceProp *properties) {
    FILL(properties->clockRate, cudaDevAttrClockRate);
    FILL(properties->memoryClockRate, cudaDevAttrMemoryClockRate);
    FILL(properties->deviceOverlap, cudaDevAttrGpuOverlap);
    FILL(properties->maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth);
}
#endif

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    // This call is made only to have the runtime check both arguments, and record any error.
    int unused;
    cudaError_t status =
        cudaDeviceGetAttribute(properties ? &unused : NULL, cudaDevAttrMaxThreadsPerBlock, device);
    if (status != cudaSuccess || !properties)
        return status;

    memset(properties, 0, sizeof *properties);
    snprintf(properties->name, sizeof properties->name, "%s (simulated)", warpglass_device_name());
    fill_launch_limits(properties);
    fill_multiprocessors(properties);
    fill_memory_sizes(properties);
    fill_texture_limits(properties);
    fill_features(properties);
#if CUDART_VERSION < 13000
    fill_removed_fields(properties);
#endif

    size_t free_bytes;
    return cudaMemGetInfo(&free_bytes, &properties->totalGlobalMem);
}

// There is only one device to choose from.
cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
    return wanted ? cudaGetDevice(device) : refuse_null();
}

// CUDA 13 has removed these calls.
#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize(void) {
    return cudaDeviceSynchronize();
}

cudaError_t cudaThreadExit(void) {
    return cudaDeviceReset();
}
#endif
