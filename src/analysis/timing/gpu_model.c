#include "analysis/timing/gpu_model.h"

#include "analysis/timing/occupancy.h"

enum { KIB = 1024, H100 = 4 };

#define BILLION 1e9
#define NS 1e-9

// What `bench rates` gave on an H100 80GB HBM3.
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

// By profile: what one SM can do in a cycle, from NVIDIA's descriptions of the architectures. The
// tensor cores' figure is in multiply-adds of halves into floats, by mma.sync.
typedef struct {
    double fp32, fp64, tensor, wavefronts;
    int l1_kib;
} Architecture;

static const Architecture architectures[] = {
    {.fp32 = 64, .fp64 = 2, .tensor = 512, .wavefronts = 0.5, .l1_kib = 96},
    {.fp32 = 128, .fp64 = 2, .tensor = 256, .wavefronts = 1, .l1_kib = 128},
    {.fp32 = 128, .fp64 = 2, .tensor = 256, .wavefronts = 1, .l1_kib = 128},
    {.fp32 = 64, .fp64 = 32, .tensor = 1024, .wavefronts = 1, .l1_kib = 192},
    [H100] = {.fp32 = 128, .fp64 = 64, .tensor = 1218, .wavefronts = 1, .l1_kib = 256}};

static double bandwidth_of(const GpuInfo *gpu) {
    return (double)gpu->memory_clock_khz * gpu->bus_bits;
}

// Another card gets the H100's rates, scaled by its SMs, its clock and its memory's bandwidth.
static double scale_of(GpuRate rate, const GpuInfo *gpu, const Architecture *own) {
    GpuInfo h100 = occupancy_profile(H100);
    const Architecture *known = &architectures[H100];
    double clock = (double)gpu->clock_khz / h100.clock_khz;
    double sms = clock * gpu->multiprocessors / h100.multiprocessors;
    switch (rate) {
    case RATE_FP32: return sms * own->fp32 / known->fp32;
    case RATE_FP64: return sms * own->fp64 / known->fp64;
    case RATE_TENSOR: return sms * own->tensor / known->tensor;
    case RATE_WAVEFRONTS: return sms * own->wavefronts / known->wavefronts;
    case RATE_DRAM_BYTES:
    case RATE_DRAM_LINES: return bandwidth_of(gpu) / bandwidth_of(&h100);
    case RATE_ONE_ADDRESS_ATOMICS:
    case RATE_ONE_ADDRESS_FLOAT_ATOMICS:
    case RATE_BLOCKS: return clock;
    case LATENCY_DRAM:
    case LATENCY_LAUNCH: return 1;
    default: return rate >= LATENCY_FP32 ? 1 / clock : sms;
    }
}

// An L2 in two halves keeps a copy of a line in each, so it holds half as much as its size.
GpuModel gpu_model_of(int profile) {
    GpuModel card = {
        .profile = profile,
        .gpu = occupancy_profile(profile),
        .is_checked = profile == H100,
        .l1_bytes = architectures[profile].l1_kib * KIB,
    };
    card.l2_bytes = card.gpu.l2_bytes / (card.gpu.major >= 8 && card.gpu.minor == 0 ? 2 : 1);
    for (GpuRate rate = 0; rate < GPU_RATES; rate++)
        card.rates[rate] = h100_rates[rate] * scale_of(rate, &card.gpu, &architectures[profile]);
    return card;
}

int gpu_model_profile_like(const GpuInfo *gpu) {
    for (int i = 0; gpu && occupancy_profile_names[i]; i++)
        if (occupancy_profile(i).major == gpu->major && occupancy_profile(i).minor == gpu->minor)
            return i;
    return H100;
}

Text gpu_model_label(int profile) {
    GpuModel card = gpu_model_of(profile);
    return text_format("%s%s", card.gpu.name, card.is_checked ? "" : ", unchecked");
}
