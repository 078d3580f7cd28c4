// How many blocks of a kernel an SM can hold at once, by NVIDIA's own rules. It needs no GPU.
#pragma once

#include "base/dim3.h"
#include "base/text.h"

// A GPU's properties and limits, as its driver reports them or as a profile lists them.
typedef struct {
    char name[128];
    uint64_t global_bytes;
    int driver_version; // 1000 * major + 10 * minor
    int major, minor, clock_khz, memory_clock_khz, copy_engines, watchdog;
    int constant_bytes, max_pitch, texture_alignment, multiprocessors;
    int shared_per_block, registers_per_block, warp_size, threads_per_block, threads_per_sm;
    int registers_per_sm, shared_per_sm, shared_on_request, shared_reserved;
    int bus_bits, l2_bytes; // set only by occupancy_profile, not by gpu_info
    Dim3 max_block, max_grid;
} GpuInfo;

typedef struct {
    int registers, shared_bytes; // registers per thread, and static shared bytes per block
} KernelUsage;

// A profile describes a GPU that students are likely to have.
enum {
    OCCUPANCY_T4,
    OCCUPANCY_RTX30,
    OCCUPANCY_RTX40,
    OCCUPANCY_A100,
    OCCUPANCY_H100,
    OCCUPANCY_PROFILES
};

// These are the names that --profile takes. The list ends with NULL.
extern const char *const occupancy_profile_names[OCCUPANCY_PROFILES + 1];
GpuInfo occupancy_profile(int index);

// Parses `account`, the output of ptxas --resource-usage, taking the first entry after `heading`.
// Returns false if there is none.
bool occupancy_read_usage(const char *account, const char *heading, KernelUsage *usage);

typedef enum { LIMIT_THREADS, LIMIT_BLOCKS, LIMIT_REGISTERS, LIMIT_SHARED, LIMIT_COUNT } Limit;

typedef struct {
    int blocks, warps;        // that one SM holds
    int most_warps;           // that it could hold of any kernel
    int allowed[LIMIT_COUNT]; // the blocks that each resource alone allows; INT_MAX if unused
    Limit limit;              // the resource that allows the fewest blocks; the first, in a tie
} Occupancy;

// Calculates a kernel's occupancy. The result has 0 blocks if the CUDA toolkit doesn't know the
// GPU.
Occupancy occupancy_of(const GpuInfo *gpu, KernelUsage usage, int threads,
                       uint32_t dynamic_shared_bytes);

// Returns the share of an SM's warps that is used: "75%" or "66.7%".
Text occupancy_percent(const Occupancy *occupancy);
