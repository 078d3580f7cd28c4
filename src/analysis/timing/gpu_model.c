// Only an H100's rates were measured. Another GPU gets those, scaled by what NVIDIA has published
// of the two: their SMs, their clocks, the width of each unit, and their memories' bandwidth.
// Nothing here is fitted to a kernel.
#include "analysis/timing/gpu_model.h"

#include "analysis/timing/occupancy.h"

enum { KIB = 1024 };

#define BILLION 1e9
#define NS 1e-9

// These are what `bench rates` gave on an H100 80GB HBM3.
static const double h100_rates[GPU_RATES] = {
    [RATE_FP32] = 945.9 * BILLION,
    [RATE_FP64] = 509.8 * BILLION,
    [RATE_INTEGER] = 504 * BILLION,
    [RATE_SPECIAL] = 127 * BILLION,
    [RATE_TENSOR] = 636500 * BILLION,
    [RATE_WAVEFRONTS] = 256.1 * BILLION,
    [RATE_SHUFFLES] = 253.7 * BILLION,
    [RATE_CONSTANT_ADDRESSES] = 129.5 * BILLION,
    [RATE_SHARED_ATOMICS] = 255.5 * BILLION,
    [RATE_SHARED_FLOAT_ATOMICS] = 85.79 * BILLION,
    [RATE_L1_LINES] = 994.8 * BILLION,
    [RATE_L2_READ_SECTORS] = 243.6 * BILLION,
    [RATE_L2_READ_LINES] = 134.2 * BILLION,
    [RATE_L2_WRITE_SECTORS] = 126.3 * BILLION,
    [RATE_L2_WRITE_LINES] = 64.1 * BILLION,
    [RATE_ATOMIC_SECTORS] = 102.5 * BILLION,
    [RATE_ONE_ADDRESS_ATOMICS] = 1.355 * BILLION,
    [RATE_ONE_ADDRESS_FLOAT_ATOMICS] = 0.5657 * BILLION,
    [RATE_DRAM_BYTES] = 3095 * BILLION,
    [RATE_DRAM_LINES] = 33.21 * BILLION,
    [RATE_BLOCKS] = 1.647 * BILLION,
    [LATENCY_FP32] = 2.255 * NS,
    [LATENCY_FP64] = 4.164 * NS,
    [LATENCY_SPECIAL] = 8.639 * NS,
    [LATENCY_SHARED] = 14.49 * NS,
    [LATENCY_BARRIER] = 14.53 * NS,
    [LATENCY_L1] = 26.72 * NS,
    [LATENCY_L2] = 153.8 * NS,
    [LATENCY_DRAM] = 359.5 * NS,
    [LATENCY_BLOCK] = 154.2 * NS,
    [LATENCY_LAUNCH] = 2131 * NS,
};

// What one SM can do in a cycle, from NVIDIA's descriptions of the architectures.
typedef struct {
    double fp32, fp64; // lanes of arithmetic
    double tensor;     // multiply-adds of halves into floats, by mma.sync
    double wavefronts; // of the L1 and shared memory
    int l1_kib;
} SmDesign;

static const SmDesign designs[OCCUPANCY_PROFILES] = {
    [OCCUPANCY_T4] = {.fp32 = 64, .fp64 = 2, .tensor = 512, .wavefronts = 0.5, .l1_kib = 96},
    [OCCUPANCY_RTX30] = {.fp32 = 128, .fp64 = 2, .tensor = 256, .wavefronts = 1, .l1_kib = 128},
    [OCCUPANCY_RTX40] = {.fp32 = 128, .fp64 = 2, .tensor = 256, .wavefronts = 1, .l1_kib = 128},
    [OCCUPANCY_A100] = {.fp32 = 64, .fp64 = 32, .tensor = 1024, .wavefronts = 1, .l1_kib = 192},
    [OCCUPANCY_H100] = {.fp32 = 128, .fp64 = 64, .tensor = 1218, .wavefronts = 1, .l1_kib = 256},
};

// Returns a number in proportion to the bandwidth of a GPU's DRAM.
static double bandwidth_of(const GpuInfo *gpu) {
    return (double)gpu->memory_clock_khz * gpu->bus_bits;
}

static bool is_latency(GpuRate rate) {
    return rate >= LATENCY_FP32;
}

// Returns what the H100's rate or latency must be multiplied by, to give that of another GPU.
static double scale_of(GpuRate rate, const GpuInfo *gpu, const SmDesign *design) {
    GpuInfo h100 = occupancy_profile(OCCUPANCY_H100);
    const SmDesign *h100_design = &designs[OCCUPANCY_H100];
    double clock_scale = (double)gpu->clock_khz / h100.clock_khz;
    double all_sms_scale = clock_scale * gpu->multiprocessors / h100.multiprocessors;

    switch (rate) {
    case RATE_FP32: return all_sms_scale * design->fp32 / h100_design->fp32;
    case RATE_FP64: return all_sms_scale * design->fp64 / h100_design->fp64;
    case RATE_TENSOR: return all_sms_scale * design->tensor / h100_design->tensor;
    case RATE_WAVEFRONTS: return all_sms_scale * design->wavefronts / h100_design->wavefronts;
    case RATE_DRAM_BYTES:
    case RATE_DRAM_LINES: return bandwidth_of(gpu) / bandwidth_of(&h100);
    // One unit does each of these for the whole GPU.
    case RATE_ONE_ADDRESS_ATOMICS:
    case RATE_ONE_ADDRESS_FLOAT_ATOMICS:
    case RATE_BLOCKS: return clock_scale;
    // These are mostly spent outside the SMs, so their clock does not matter.
    case LATENCY_DRAM:
    case LATENCY_LAUNCH: return 1;
    default: return is_latency(rate) ? 1 / clock_scale : all_sms_scale;
    }
}

// The L2 of an A100 or an H100 is in two halves. It keeps a copy of a line in each, so it holds
// half as much as its size.
static int l2_capacity(const GpuInfo *gpu) {
    bool has_two_halves = gpu->major >= 8 && gpu->minor == 0;
    return has_two_halves ? gpu->l2_bytes / 2 : gpu->l2_bytes;
}

GpuModel gpu_model_of(int profile) {
    GpuInfo gpu = occupancy_profile(profile);
    GpuModel model = {
        .profile = profile,
        .gpu = gpu,
        .is_checked = profile == OCCUPANCY_H100,
        .l1_bytes = designs[profile].l1_kib * KIB,
        .l2_bytes = l2_capacity(&gpu),
    };
    for (GpuRate rate = 0; rate < GPU_RATES; rate++)
        model.rates[rate] = h100_rates[rate] * scale_of(rate, &gpu, &designs[profile]);
    return model;
}

// A *profile* is one of the GPUs that are described here. This finds the one with a GPU's compute
// capability, or else gives the H100.
int gpu_model_profile_like(const GpuInfo *gpu) {
    if (!gpu)
        return OCCUPANCY_H100;
    for (int profile = 0; profile < OCCUPANCY_PROFILES; profile++) {
        GpuInfo known = occupancy_profile(profile);
        if (known.major == gpu->major && known.minor == gpu->minor)
            return profile;
    }
    return OCCUPANCY_H100;
}

Text gpu_model_label(int profile) {
    GpuModel model = gpu_model_of(profile);
    return text_format("%s%s", model.gpu.name, model.is_checked ? "" : ", unchecked");
}
