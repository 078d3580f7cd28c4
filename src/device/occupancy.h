// How many blocks of a kernel an SM can hold at once, by NVIDIA's own rules. It needs no GPU.
#pragma once

#include "device/gpu.h"

// Cards that students are likely to have. The list ends with NULL.
enum { OCCUPANCY_PROFILES = 5 };
extern const char *const occupancy_profile_names[OCCUPANCY_PROFILES + 1];
GpuInfo occupancy_profile(int index);

// Looks up the resource usage of the machine code that this GPU would run. Returns false if no
// machine code is embedded for that GPU.
bool occupancy_usage(Kernel kernel, const GpuInfo *gpu, KernelUsage *usage);

// Parses the output of ptxas --resource-usage, taking the first entry after `heading`.
bool occupancy_read_usage(const char *account, const char *heading, KernelUsage *usage);

typedef enum { LIMIT_THREADS, LIMIT_BLOCKS, LIMIT_REGISTERS, LIMIT_SHARED, LIMIT_COUNT } Limit;

typedef struct {
    int blocks, warps, most_warps;
    int allowed[LIMIT_COUNT]; // the blocks that each resource alone allows; INT_MAX if unused
    Limit limit;              // the resource that allows the fewest blocks; the first, in a tie
} Occupancy;

// Calculates a kernel's occupancy. The result has 0 blocks if the CUDA toolkit doesn't know the
// GPU.
Occupancy occupancy_of(const GpuInfo *gpu, KernelUsage usage, int threads,
                       uint32_t dynamic_shared_bytes);

// "75%" or "66.7%"
Text occupancy_percent(const Occupancy *occupancy);
