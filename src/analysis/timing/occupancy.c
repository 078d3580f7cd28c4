// The rules for occupancy differ in small ways between architectures, so they are left to the
// toolkit's own calculator, cuda_occupancy.h. This file only describes the GPU and the kernel to
// it, and has the profiles that stand in for a real GPU.
#include "analysis/timing/occupancy.h"

#include <cuda_occupancy.h>
#include <math.h>
#include <stdlib.h>

enum { KIB = 1024, MIB = KIB * KIB, GIB = KIB * MIB };

// These limits are the same for every profile.
enum {
    THREADS_PER_BLOCK = 1024,
    REGISTERS_PER_SM = 65536,
    SHARED_BYTES_PER_BLOCK = 48 * KIB, // unless a kernel asks for more
};

typedef struct {
    const char *name;
    int major, minor; // the compute capability
    int sms, threads_per_sm, shared_kib_per_sm;
    int memory_gib, mhz, memory_mhz, bus_bits, l2_mib;
} GpuSpecification;

const char *const occupancy_profile_names[] = {"t4", "rtx30", "rtx40", "a100", "h100", NULL};

// The limits of each SM are those that the CUDA Programming Guide lists for its compute capability.
static const GpuSpecification specifications[OCCUPANCY_PROFILES] = {
    [OCCUPANCY_T4] =
        {
            .name = "T4",
            .major = 7,
            .minor = 5,
            .sms = 40,
            .threads_per_sm = 1024,
            .shared_kib_per_sm = 64,
            .memory_gib = 16,
            .mhz = 1590,
            .memory_mhz = 5001,
            .bus_bits = 256,
            .l2_mib = 4,
        },
    [OCCUPANCY_RTX30] =
        {
            .name = "RTX 3080",
            .major = 8,
            .minor = 6,
            .sms = 68,
            .threads_per_sm = 1536,
            .shared_kib_per_sm = 100,
            .memory_gib = 10,
            .mhz = 1710,
            .memory_mhz = 9501,
            .bus_bits = 320,
            .l2_mib = 5,
        },
    [OCCUPANCY_RTX40] =
        {
            .name = "RTX 4090",
            .major = 8,
            .minor = 9,
            .sms = 128,
            .threads_per_sm = 1536,
            .shared_kib_per_sm = 100,
            .memory_gib = 24,
            .mhz = 2520,
            .memory_mhz = 10501,
            .bus_bits = 384,
            .l2_mib = 72,
        },
    [OCCUPANCY_A100] =
        {
            .name = "A100",
            .major = 8,
            .minor = 0,
            .sms = 108,
            .threads_per_sm = 2048,
            .shared_kib_per_sm = 164,
            .memory_gib = 40,
            .mhz = 1410,
            .memory_mhz = 1215,
            .bus_bits = 5120,
            .l2_mib = 40,
        },
    [OCCUPANCY_H100] =
        {
            .name = "H100 SXM",
            .major = 9,
            .minor = 0,
            .sms = 132,
            .threads_per_sm = 2048,
            .shared_kib_per_sm = 228,
            .memory_gib = 80,
            .mhz = 1980,
            .memory_mhz = 2619,
            .bus_bits = 5120,
            .l2_mib = 50,
        },
};

GpuInfo occupancy_profile(int index) {
    const GpuSpecification *listed = &specifications[index];
    int shared_per_sm = listed->shared_kib_per_sm * KIB;
    // From compute capability 8.0 on, the driver keeps some of each block's shared memory.
    int reserved = listed->major >= 8 ? KIB : 0;
    GpuInfo gpu = {
        .global_bytes = (uint64_t)listed->memory_gib * GIB,
        .major = listed->major,
        .minor = listed->minor,
        .clock_khz = 1000 * listed->mhz,
        .memory_clock_khz = 1000 * listed->memory_mhz,
        .bus_bits = listed->bus_bits,
        .l2_bytes = listed->l2_mib * MIB,
        .multiprocessors = listed->sms,
        .shared_per_block = SHARED_BYTES_PER_BLOCK,
        .registers_per_block = REGISTERS_PER_SM,
        .warp_size = WARP_SIZE,
        .threads_per_block = THREADS_PER_BLOCK,
        .threads_per_sm = listed->threads_per_sm,
        .registers_per_sm = REGISTERS_PER_SM,
        .shared_per_sm = shared_per_sm,
        .shared_on_request = shared_per_sm - reserved,
        .shared_reserved = reserved,
    };
    memcpy(gpu.name, listed->name, strlen(listed->name));
    return gpu;
}

// `account` is the output of ptxas --resource-usage. The line to parse, the first after `heading`,
// looks like "Used 38 registers, used 1 barriers, 8192 bytes smem".
bool occupancy_read_usage(const char *account, const char *heading, KernelUsage *usage) {
    const char *entry = strstr(account, heading);
    const char *used = entry ? strstr(entry, "Used ") : NULL;
    if (!used)
        return false;

    *usage = (KernelUsage){.registers = (int)strtol(used + strlen("Used "), NULL, 10)};

    // The line names shared memory only if the kernel has some.
    Text line = text_format("%.*s", (int)strcspn(used, "\n"), used);
    char *shared = strstr(line.s, " bytes smem");
    if (shared) {
        *shared = '\0';
        usage->shared_bytes = (int)strtol(strrchr(line.s, ' '), NULL, 10);
    }
    return true;
}

static cudaOccDeviceProp describe_gpu(const GpuInfo *gpu) {
    return (cudaOccDeviceProp){
        .computeMajor = gpu->major,
        .computeMinor = gpu->minor,
        .maxThreadsPerBlock = gpu->threads_per_block,
        .maxThreadsPerMultiprocessor = gpu->threads_per_sm,
        .regsPerBlock = gpu->registers_per_block,
        .regsPerMultiprocessor = gpu->registers_per_sm,
        .warpSize = gpu->warp_size,
        .sharedMemPerBlock = (size_t)gpu->shared_per_block,
        .sharedMemPerMultiprocessor = (size_t)gpu->shared_per_sm,
        .numSms = gpu->multiprocessors,
        .sharedMemPerBlockOptin = (size_t)gpu->shared_on_request,
        .reservedSharedMemPerBlock = (size_t)gpu->shared_reserved,
    };
}

// The kernel is taken to have asked for as much dynamic shared memory as it may have.
static cudaOccFuncAttributes describe_kernel(const GpuInfo *gpu, KernelUsage usage) {
    return (cudaOccFuncAttributes){
        .maxThreadsPerBlock = INT_MAX,
        .numRegs = usage.registers,
        .sharedSizeBytes = (size_t)usage.shared_bytes,
        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
        .maxDynamicSharedSizeBytes = (size_t)(gpu->shared_on_request - usage.shared_bytes),
        .numBlockBarriers = 1,
    };
}

Occupancy occupancy_of(const GpuInfo *gpu, KernelUsage usage, int threads,
                       uint32_t dynamic_shared_bytes) {
    cudaOccDeviceProp device = describe_gpu(gpu);
    cudaOccFuncAttributes kernel = describe_kernel(gpu, usage);
    cudaOccDeviceState state = {
        .cacheConfig = CACHE_PREFER_NONE,
        .carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT,
    };
    cudaOccResult result = {0};
    cudaOccError status = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state,
                                                                  threads, dynamic_shared_bytes);
    Occupancy occupancy = {.most_warps = MAX(gpu->threads_per_sm / WARP_SIZE, 1)};
    if (status != CUDA_OCC_SUCCESS)
        return occupancy;

    occupancy.blocks = result.activeBlocksPerMultiprocessor;
    occupancy.warps = occupancy.blocks * DIVIDE_UP(threads, WARP_SIZE);
    occupancy.allowed[LIMIT_THREADS] = result.blockLimitWarps;
    occupancy.allowed[LIMIT_BLOCKS] = result.blockLimitBlocks;
    occupancy.allowed[LIMIT_REGISTERS] = result.blockLimitRegs;
    occupancy.allowed[LIMIT_SHARED] = result.blockLimitSharedMem;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (occupancy.allowed[limit] < occupancy.allowed[occupancy.limit])
            occupancy.limit = limit;
    return occupancy;
}

Text occupancy_percent(const Occupancy *occupancy) {
    double tenths = round(1000.0 * occupancy->warps / occupancy->most_warps);
    return text_format("%s%%", text_value(tenths / 10).s);
}
