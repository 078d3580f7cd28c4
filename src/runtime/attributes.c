// The device's attributes. Those that a profile does not decide are an H200's. Any that is not
// listed is 0, which for a feature means that the simulator does not have it.
#include "runtime/runtime.h"

static int attribute_of(const Runtime *runtime, enum cudaDeviceAttr attribute) {
    const GpuInfo *gpu = &runtime->gpu;
    const int table[][2] = {
        {cudaDevAttrMaxThreadsPerBlock, gpu->threads_per_block},
        {cudaDevAttrMaxBlockDimX, SIM_MOST_BLOCK_THREADS},
        {cudaDevAttrMaxBlockDimY, SIM_MOST_BLOCK_THREADS},
        {cudaDevAttrMaxBlockDimZ, SIM_MOST_BLOCK_DEPTH},
        {cudaDevAttrMaxGridDimX, INT_MAX},
        {cudaDevAttrMaxGridDimY, SIM_MOST_GRID_ROWS},
        {cudaDevAttrMaxGridDimZ, SIM_MOST_GRID_ROWS},
        {cudaDevAttrMaxSharedMemoryPerBlock, gpu->shared_per_block},
        {cudaDevAttrTotalConstantMemory, 65536},
        {cudaDevAttrWarpSize, WARP_SIZE},
        {cudaDevAttrMaxPitch, INT_MAX},
        {cudaDevAttrMaxRegistersPerBlock, gpu->registers_per_block},
        {cudaDevAttrClockRate, gpu->clock_khz},
        {cudaDevAttrTextureAlignment, 512},
        {cudaDevAttrTexturePitchAlignment, 32},
        {cudaDevAttrGpuOverlap, 1},
        {cudaDevAttrMultiProcessorCount, gpu->multiprocessors},
        {cudaDevAttrCanMapHostMemory, 1},
        {cudaDevAttrComputeMode, cudaComputeModeDefault},
        {cudaDevAttrMaxTexture1DWidth, 131072},
        {cudaDevAttrMaxTexture1DLinearWidth, 1 << 28},
        {cudaDevAttrMaxTexture2DWidth, 131072},
        {cudaDevAttrMaxTexture2DHeight, 65536},
        {cudaDevAttrConcurrentKernels, 1},
        {cudaDevAttrMemoryClockRate, gpu->memory_clock_khz},
        {cudaDevAttrGlobalMemoryBusWidth, gpu->bus_bits},
        {cudaDevAttrL2CacheSize, gpu->l2_bytes},
        {cudaDevAttrMaxThreadsPerMultiProcessor, gpu->threads_per_sm},
        {cudaDevAttrAsyncEngineCount, 3},
        {cudaDevAttrUnifiedAddressing, 1},
        {cudaDevAttrComputeCapabilityMajor, gpu->major},
        {cudaDevAttrComputeCapabilityMinor, gpu->minor},
        {cudaDevAttrStreamPrioritiesSupported, 1},
        {cudaDevAttrGlobalL1CacheSupported, 1},
        {cudaDevAttrLocalL1CacheSupported, 1},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, gpu->shared_per_sm},
        {cudaDevAttrMaxRegistersPerMultiprocessor, gpu->registers_per_sm},
        {cudaDevAttrManagedMemory, 1},
        {cudaDevAttrConcurrentManagedAccess, 1},
        {cudaDevAttrCooperativeLaunch, 1},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu->shared_on_request},
        {cudaDevAttrMaxBlocksPerMultiprocessor,
         occupancy_of(gpu, (KernelUsage){0}, WARP_SIZE, 0).allowed[LIMIT_BLOCKS]},
        {cudaDevAttrReservedSharedMemoryPerBlock, gpu->shared_reserved},
        {cudaDevAttrHostRegisterSupported, 1},
        {cudaDevAttrMemoryPoolsSupported, 1},
        {cudaDevAttrMaxTexture3DWidth, 16384},
        {cudaDevAttrMaxTexture3DHeight, 16384},
        {cudaDevAttrMaxTexture3DDepth, 16384},
        {cudaDevAttrMaxTexture3DWidthAlt, 8192},
        {cudaDevAttrMaxTexture3DHeightAlt, 8192},
        {cudaDevAttrMaxTexture3DDepthAlt, 32768},
        {cudaDevAttrMaxTexture1DLayeredWidth, 32768},
        {cudaDevAttrMaxTexture1DLayeredLayers, 2048},
        {cudaDevAttrMaxTexture2DLayeredWidth, 32768},
        {cudaDevAttrMaxTexture2DLayeredHeight, 32768},
        {cudaDevAttrMaxTexture2DLayeredLayers, 2048},
        {cudaDevAttrMaxTexture2DLinearWidth, 131072},
        {cudaDevAttrMaxTexture2DLinearHeight, 65000},
        {cudaDevAttrMaxTexture2DLinearPitch, 2097120},
        {cudaDevAttrSurfaceAlignment, 512},
        {cudaDevAttrMaxSurface1DWidth, 32768},
        {cudaDevAttrMaxSurface2DWidth, 131072},
        {cudaDevAttrMaxSurface2DHeight, 65536},
        {cudaDevAttrMaxSurface3DWidth, 16384},
        {cudaDevAttrMaxSurface3DHeight, 16384},
        {cudaDevAttrMaxSurface3DDepth, 16384},
        {cudaDevAttrMaxSurface1DLayeredWidth, 32768},
        {cudaDevAttrMaxSurface1DLayeredLayers, 2048},
        {cudaDevAttrMaxSurface2DLayeredWidth, 32768},
        {cudaDevAttrMaxSurface2DLayeredHeight, 32768},
        {cudaDevAttrMaxSurface2DLayeredLayers, 2048},
        {cudaDevAttrComputePreemptionSupported, 1},
        {cudaDevAttrCanUseHostPointerForRegisteredMem, 1},
        {cudaDevAttrHostRegisterReadOnlySupported, 1},
        {cudaDevAttrSingleToDoublePrecisionPerfRatio, gpu->minor == 0 && gpu->major <= 10 ? 2
                                                      : gpu->major < 8                    ? 32
                                                                                          : 64},
        {cudaDevAttrMaxPersistingL2CacheSize, gpu->major >= 8 ? gpu->l2_bytes / 8 * 5 : 0},
        {cudaDevAttrMaxAccessPolicyWindowSize, gpu->major >= 8 ? 1 << 27 : 0},
    };
    for (int i = 0; i < COUNT_OF(table); i++)
        if (table[i][0] == (int)attribute)
            return table[i][1];
    return 0;
}

EXPORT cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    CALL(device ? cudaErrorInvalidDevice
         : attribute < 1 || attribute >= cudaDevAttrMax
             ? cudaErrorInvalidValue
             : GIVE(value, attribute_of(runtime, attribute)));
}
