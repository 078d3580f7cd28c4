#include "analysis/timing/occupancy.h"

#include <cuda_occupancy.h>
#include <math.h>
#include <stdlib.h>

enum { KIB = 1024 };

const char *const occupancy_profile_names[] = {"t4", "rtx30", "rtx40", "a100", "h100", NULL};

// The limits of each SM are those that the CUDA Programming Guide lists for its compute capability.
GpuInfo occupancy_profile(int index) {
    static const struct {
        const char *name;
        int major, minor, sms, threads, shared_kib, memory_gib, mhz, memory_mhz, bus_bits, l2_mib;
    } cards[] = {
        {
            .name = "T4",
            .major = 7,
            .minor = 5,
            .sms = 40,
            .threads = 1024,
            .shared_kib = 64,
            .memory_gib = 16,
            .mhz = 1590,
            .memory_mhz = 5001,
            .bus_bits = 256,
            .l2_mib = 4,
        },
        {
            .name = "RTX 3080",
            .major = 8,
            .minor = 6,
            .sms = 68,
            .threads = 1536,
            .shared_kib = 100,
            .memory_gib = 10,
            .mhz = 1710,
            .memory_mhz = 9501,
            .bus_bits = 320,
            .l2_mib = 5,
        },
        {
            .name = "RTX 4090",
            .major = 8,
            .minor = 9,
            .sms = 128,
            .threads = 1536,
            .shared_kib = 100,
            .memory_gib = 24,
            .mhz = 2520,
            .memory_mhz = 10501,
            .bus_bits = 384,
            .l2_mib = 72,
        },
        {
            .name = "A100",
            .major = 8,
            .minor = 0,
            .sms = 108,
            .threads = 2048,
            .shared_kib = 164,
            .memory_gib = 40,
            .mhz = 1410,
            .memory_mhz = 1215,
            .bus_bits = 5120,
            .l2_mib = 40,
        },
        {
            .name = "H100 SXM",
            .major = 9,
            .minor = 0,
            .sms = 132,
            .threads = 2048,
            .shared_kib = 228,
            .memory_gib = 80,
            .mhz = 1980,
            .memory_mhz = 2619,
            .bus_bits = 5120,
            .l2_mib = 50,
        },
    };
    int reserved = cards[index].major >= 8 ? KIB : 0;
    GpuInfo gpu = {.global_bytes = (uint64_t)cards[index].memory_gib << 30,
                   .major = cards[index].major,
                   .minor = cards[index].minor,
                   .clock_khz = 1000 * cards[index].mhz,
                   .memory_clock_khz = 1000 * cards[index].memory_mhz,
                   .bus_bits = cards[index].bus_bits,
                   .l2_bytes = cards[index].l2_mib * KIB * KIB,
                   .multiprocessors = cards[index].sms,
                   .shared_per_block = 48 * KIB,
                   .registers_per_block = 64 * KIB,
                   .warp_size = WARP_SIZE,
                   .threads_per_block = KIB,
                   .threads_per_sm = cards[index].threads,
                   .registers_per_sm = 64 * KIB,
                   .shared_per_sm = cards[index].shared_kib * KIB,
                   .shared_on_request = cards[index].shared_kib * KIB - reserved,
                   .shared_reserved = reserved};
    memcpy(gpu.name, cards[index].name, strlen(cards[index].name));
    return gpu;
}

// The line to parse looks like "Used 38 registers, used 1 barriers, 8192 bytes smem".
bool occupancy_read_usage(const char *account, const char *heading, KernelUsage *usage) {
    const char *entry = strstr(account, heading);
    const char *used = entry ? strstr(entry, "Used ") : NULL;
    if (!used)
        return false;
    Text line = text_format("%.*s", (int)strcspn(used, "\n"), used);
    *usage = (KernelUsage){.registers = (int)strtol(used + strlen("Used "), NULL, 10)};
    char *shared = strstr(line.s, " bytes smem");
    if (shared) {
        *shared = '\0';
        usage->shared_bytes = (int)strtol(strrchr(line.s, ' '), NULL, 10);
    }
    return true;
}

Occupancy occupancy_of(const GpuInfo *gpu, KernelUsage usage, int threads,
                       uint32_t dynamic_shared_bytes) {
    cudaOccDeviceProp card = {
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
    cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = INT_MAX,
                                    .numRegs = usage.registers,
                                    .sharedSizeBytes = (size_t)usage.shared_bytes,
                                    .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                    .maxDynamicSharedSizeBytes =
                                        (size_t)(gpu->shared_on_request - usage.shared_bytes),
                                    .numBlockBarriers = 1};
    cudaOccDeviceState state = {.cacheConfig = CACHE_PREFER_NONE,
                                .carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result;
    Occupancy occupancy = {.most_warps = MAX(gpu->threads_per_sm / WARP_SIZE, 1)};
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &card, &kernel, &state, threads,
                                                dynamic_shared_bytes) != CUDA_OCC_SUCCESS)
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
    return text_format("%s%%",
                       text_value(round(1000.0 * occupancy->warps / occupancy->most_warps) / 10).s);
}
