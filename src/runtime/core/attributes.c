// An attribute either follows from the *profile*, which describes the GPU that is imitated, or is
// the same for all profiles. Those that are the same have the values that an H200 gives.
#include "runtime/core/attributes.h"

#include "sim/fault.h"

#include <limits.h>

static const int fixed_values[] = {
    [cudaDevAttrMaxBlockDimX] = SIM_MOST_BLOCK_THREADS,
    [cudaDevAttrMaxBlockDimY] = SIM_MOST_BLOCK_THREADS,
    [cudaDevAttrMaxBlockDimZ] = SIM_MOST_BLOCK_DEPTH,
    [cudaDevAttrMaxGridDimX] = INT_MAX,
    [cudaDevAttrMaxGridDimY] = SIM_MOST_GRID_ROWS,
    [cudaDevAttrMaxGridDimZ] = SIM_MOST_GRID_ROWS,
    [cudaDevAttrTotalConstantMemory] = 65536,
    [cudaDevAttrWarpSize] = WARP_SIZE,
    [cudaDevAttrMaxPitch] = INT_MAX,
    [cudaDevAttrTextureAlignment] = 512,
    [cudaDevAttrTexturePitchAlignment] = 32,
    [cudaDevAttrGpuOverlap] = 1,
    [cudaDevAttrCanMapHostMemory] = 1,
    [cudaDevAttrComputeMode] = cudaComputeModeDefault,
    [cudaDevAttrMaxTexture1DWidth] = 131072,
    [cudaDevAttrMaxTexture1DLinearWidth] = 1 << 28,
    [cudaDevAttrMaxTexture2DWidth] = 131072,
    [cudaDevAttrMaxTexture2DHeight] = 65536,
    [cudaDevAttrConcurrentKernels] = 1,
    [cudaDevAttrAsyncEngineCount] = 3,
    [cudaDevAttrUnifiedAddressing] = 1,
    [cudaDevAttrStreamPrioritiesSupported] = 1,
    [cudaDevAttrGlobalL1CacheSupported] = 1,
    [cudaDevAttrLocalL1CacheSupported] = 1,
    [cudaDevAttrManagedMemory] = 1,
    [cudaDevAttrConcurrentManagedAccess] = 1,
    [cudaDevAttrCooperativeLaunch] = 1,
    [cudaDevAttrHostRegisterSupported] = 1,
    [cudaDevAttrMemoryPoolsSupported] = 1,
    [cudaDevAttrMaxTexture3DWidth] = 16384,
    [cudaDevAttrMaxTexture3DHeight] = 16384,
    [cudaDevAttrMaxTexture3DDepth] = 16384,
    [cudaDevAttrMaxTexture3DWidthAlt] = 8192,
    [cudaDevAttrMaxTexture3DHeightAlt] = 8192,
    [cudaDevAttrMaxTexture3DDepthAlt] = 32768,
    [cudaDevAttrMaxTexture1DLayeredWidth] = 32768,
    [cudaDevAttrMaxTexture1DLayeredLayers] = 2048,
    [cudaDevAttrMaxTexture2DLayeredWidth] = 32768,
    [cudaDevAttrMaxTexture2DLayeredHeight] = 32768,
    [cudaDevAttrMaxTexture2DLayeredLayers] = 2048,
    [cudaDevAttrMaxTexture2DLinearWidth] = 131072,
    [cudaDevAttrMaxTexture2DLinearHeight] = 65000,
    [cudaDevAttrMaxTexture2DLinearPitch] = 2097120,
    [cudaDevAttrMaxTexture2DGatherWidth] = 32768,
    [cudaDevAttrMaxTexture2DGatherHeight] = 32768,
    [cudaDevAttrSurfaceAlignment] = 512,
    [cudaDevAttrMaxSurface1DWidth] = 32768,
    [cudaDevAttrMaxSurface2DWidth] = 131072,
    [cudaDevAttrMaxSurface2DHeight] = 65536,
    [cudaDevAttrMaxSurface3DWidth] = 16384,
    [cudaDevAttrMaxSurface3DHeight] = 16384,
    [cudaDevAttrMaxSurface3DDepth] = 16384,
    [cudaDevAttrMaxSurface1DLayeredWidth] = 32768,
    [cudaDevAttrMaxSurface1DLayeredLayers] = 2048,
    [cudaDevAttrMaxSurface2DLayeredWidth] = 32768,
    [cudaDevAttrMaxSurface2DLayeredHeight] = 32768,
    [cudaDevAttrMaxSurface2DLayeredLayers] = 2048,
    [cudaDevAttrComputePreemptionSupported] = 1,
    [cudaDevAttrCanUseHostPointerForRegisteredMem] = 1,
    [cudaDevAttrHostRegisterReadOnlySupported] = 1,
};

// Returns how many times faster the GPU computes with floats than with doubles.
static int single_to_double_ratio(const GpuInfo *gpu) {
    bool is_for_data_centres = gpu->minor == 0 && gpu->major <= 10;
    if (is_for_data_centres)
        return 2;
    return gpu->major < 8 ? 32 : 64;
}

static int most_blocks_per_multiprocessor(const GpuInfo *gpu) {
    return occupancy_of(gpu, (KernelUsage){0}, WARP_SIZE, 0).allowed[LIMIT_BLOCKS];
}

// Whether a program can set a part of the L2 cache aside for data that should stay there.
static bool has_persisting_cache(const GpuInfo *gpu) {
    return gpu->major >= 8;
}

int attributes_value(const GpuInfo *gpu, enum cudaDeviceAttr attribute) {
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return gpu->threads_per_block;
    case cudaDevAttrMaxSharedMemoryPerBlock: return gpu->shared_per_block;
    case cudaDevAttrMaxRegistersPerBlock: return gpu->registers_per_block;
    case cudaDevAttrClockRate: return gpu->clock_khz;
    case cudaDevAttrMultiProcessorCount: return gpu->multiprocessors;
    case cudaDevAttrMemoryClockRate: return gpu->memory_clock_khz;
    case cudaDevAttrGlobalMemoryBusWidth: return gpu->bus_bits;
    case cudaDevAttrL2CacheSize: return gpu->l2_bytes;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return gpu->threads_per_sm;
    case cudaDevAttrComputeCapabilityMajor: return gpu->major;
    case cudaDevAttrComputeCapabilityMinor: return gpu->minor;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return gpu->shared_per_sm;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return gpu->registers_per_sm;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return gpu->shared_on_request;
    case cudaDevAttrReservedSharedMemoryPerBlock: return gpu->shared_reserved;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return most_blocks_per_multiprocessor(gpu);
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return single_to_double_ratio(gpu);
    case cudaDevAttrMaxPersistingL2CacheSize:
        return has_persisting_cache(gpu) ? gpu->l2_bytes / 8 * 5 : 0;
    case cudaDevAttrMaxAccessPolicyWindowSize: return has_persisting_cache(gpu) ? 1 << 27 : 0;
    default: return (unsigned)attribute < COUNT_OF(fixed_values) ? fixed_values[attribute] : 0;
    }
}
