// How many blocks of a kernel an SM can hold at once, by NVIDIA's own rules. It needs no GPU.
#pragma once

#include "device/gpu.h"

// Cards that students are likely to have. The list ends with NULL.
extern const char *const occupancy_profile_names[];
GpuInfo occupancy_profile(int index);

// From the machine code that such a card would run. False if none is embedded for it.
bool occupancy_usage(Kernel kernel, const GpuInfo *gpu, KernelUsage *usage);

// From what ptxas says with --resource-usage, after the first place that has the heading.
bool occupancy_read_usage(const char *account, const char *heading, KernelUsage *usage);

typedef enum { LIMIT_THREADS, LIMIT_BLOCKS, LIMIT_REGISTERS, LIMIT_SHARED, LIMIT_COUNT } Limit;

typedef struct {
    int blocks, warps, most_warps;
    int allowed[LIMIT_COUNT]; // blocks, by each resource alone; INT_MAX if it is not used
    Limit limit;              // the first that allows the fewest
} Occupancy;

// No blocks if the toolkit doesn't know the card.
Occupancy occupancy_of(const GpuInfo *gpu, KernelUsage usage, int threads,
                       uint32_t dynamic_shared_bytes);

// "75%" or "66.7%"
Text occupancy_percent(const Occupancy *occupancy);
