// What the model of time knows of a GPU: its limits, and the rates and latencies that `bench rates`
// measures. It is all held by value.
#pragma once

#include "analysis/timing/occupancy.h"

// A rate is for the whole GPU, per second. Those of an SM's own units count a warp's instruction
// as one. A latency is in seconds.
typedef enum {
    RATE_FP32,
    RATE_FP64,
    RATE_INTEGER,
    RATE_SPECIAL,
    RATE_TENSOR, // FLOP, with half-precision inputs
    RATE_WAVEFRONTS,
    RATE_SHUFFLES,
    RATE_CONSTANT_ADDRESSES,
    RATE_SHARED_ATOMICS,
    RATE_SHARED_FLOAT_ATOMICS,
    RATE_L1_LINES,
    RATE_L2_READ_SECTORS,
    RATE_L2_READ_LINES,
    RATE_L2_WRITE_SECTORS,
    RATE_L2_WRITE_LINES,
    RATE_ATOMIC_SECTORS,
    RATE_ONE_ADDRESS_ATOMICS,
    RATE_ONE_ADDRESS_FLOAT_ATOMICS,
    RATE_DRAM_BYTES,
    RATE_DRAM_LINES,
    RATE_BLOCKS,
    LATENCY_FP32,
    LATENCY_FP64,
    LATENCY_SPECIAL,
    LATENCY_SHARED,
    LATENCY_BARRIER,
    LATENCY_L1,
    LATENCY_L2,
    LATENCY_DRAM,
    LATENCY_BLOCK, // from a block's end to the start of the one that takes its place
    LATENCY_LAUNCH,
    GPU_RATES
} GpuRate;

typedef struct {
    int profile; // an index into occupancy_profile_names
    GpuInfo gpu;
    bool is_checked; // the rates were measured on this GPU, and the model was held against it
    int l1_bytes;    // of one SM, including what shared memory takes
    int l2_bytes;    // of different data that the L2 can hold
    double rates[GPU_RATES];
} GpuModel;

GpuModel gpu_model_of(int profile);

static inline double gpu_model_hertz(const GpuModel *model) {
    return 1e3 * model->gpu.clock_khz;
}

// Returns the most FLOP a second in single precision, at two for each lane of a multiply-add.
static inline double gpu_model_fp32_flop(const GpuModel *model) {
    return 2 * WARP_SIZE * model->rates[RATE_FP32];
}

// Returns the profile with a GPU's compute capability. It is the H100's if there is none, or if
// `gpu` is NULL.
int gpu_model_profile_like(const GpuInfo *gpu);

// Returns "H100 SXM", or "T4, unchecked" for a GPU that the model was never held against.
Text gpu_model_label(int profile);
