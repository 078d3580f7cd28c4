// warpglass bench rates: measures the rates and latencies that the model of time is made from.
#include "analysis/timing/gpu_model.h"
#include "frontends/cli/commands.h"
#include "kernels/rates.h"
#include "ui/queries/speed.h"

enum { THREADS = 256, BLOCKS_AN_SM = 32, WORDS_A_LINE = 32 };
enum { IN_L1 = 1 << 13, IN_L2 = 1 << 19, IN_DRAM = 1 << 27 }; // footprints, in words

// A launch that repeats one thing. `each` is how much of it a warp does in a turn, or 0 for a
// latency.
typedef struct {
    const char *name;
    Kernel kernel;
    int turns, each;
    int footprint, apart;      // in words: all that is touched, and the distance between threads
    int blocks_an_sm, threads; // if not 0, in place of the usual
    bool fills_sm;             // a block takes all of an SM's shared memory
} Probe;

#define IN_SM(what, chains)                                                                        \
    { "in_sm", "rates", REPEAT_##what, chains }
#define IN_MEMORY(what)                                                                            \
    { "in_memory", "rates", REPEAT_##what }
#define CHASE(what)                                                                                \
    { "chase", "rates", REPEAT_##what }
#define NOTHING                                                                                    \
    { "nothing", "rates" }

static const Probe probes[GPU_RATES] = {
    [RATE_FP32] = {.name = "fp32",
                   .kernel = IN_SM(FP32, RATE_CHAINS),
                   .turns = 1024,
                   .each = RATE_CHAINS},
    [RATE_FP64] = {.name = "fp64",
                   .kernel = IN_SM(FP64, RATE_CHAINS),
                   .turns = 512,
                   .each = RATE_CHAINS},
    [RATE_INTEGER] = {.name = "integer",
                      .kernel = IN_SM(INTEGER, RATE_CHAINS),
                      .turns = 512,
                      .each = RATE_CHAINS},
    [RATE_SPECIAL] = {.name = "special",
                      .kernel = IN_SM(SPECIAL, RATE_CHAINS),
                      .turns = 256,
                      .each = RATE_CHAINS},
    [RATE_TENSOR] = {.name = "tensor_flop",
                     .kernel = {.name = "tensor", .file = "rates"},
                     .turns = 256,
                     .each = RATE_CHAINS * 2 * 16 * 16 * 16},
    [RATE_WAVEFRONTS] = {.name = "wavefronts",
                         .kernel = IN_SM(SHARED_LOAD, RATE_CHAINS),
                         .turns = 256,
                         .each = RATE_CHAINS},
    [RATE_SHUFFLES] = {.name = "shuffles",
                       .kernel = IN_SM(SHUFFLE, RATE_CHAINS),
                       .turns = 256,
                       .each = RATE_CHAINS},
    [RATE_CONSTANT_ADDRESSES] = {.name = "constant_addresses",
                                 .kernel = IN_SM(CONSTANT_LOAD, RATE_CHAINS),
                                 .turns = 16,
                                 .each = RATE_CHAINS * WARP_SIZE},
    [RATE_SHARED_ATOMICS] = {.name = "shared_atomics",
                             .kernel = IN_SM(SHARED_ATOMIC, RATE_CHAINS),
                             .turns = 128,
                             .each = RATE_CHAINS},
    [RATE_SHARED_FLOAT_ATOMICS] = {.name = "shared_float_atomics",
                                   .kernel = IN_SM(SHARED_FLOAT_ATOMIC, RATE_CHAINS),
                                   .turns = 64,
                                   .each = RATE_CHAINS},
    [RATE_L1_LINES] = {.name = "l1_lines",
                       .kernel = IN_MEMORY(L1_LOAD),
                       .turns = 256,
                       .each = WARP_SIZE,
                       .footprint = IN_L1,
                       .apart = WORDS_A_LINE + 1},
    [RATE_L2_READ_SECTORS] = {.name = "l2_read_sectors",
                              .kernel = IN_MEMORY(L2_LOAD),
                              .turns = 512,
                              .each = 4,
                              .footprint = 8 * IN_L2,
                              .apart = 1},
    [RATE_L2_READ_LINES] =
        {
            .name = "l2_read_lines",
            .kernel = IN_MEMORY(L2_LOAD),
            .turns = 128,
            .each = WARP_SIZE,
            .footprint = IN_L2,
            .apart = 3 * WORDS_A_LINE + 8,
        },
    [RATE_L2_WRITE_SECTORS] = {.name = "l2_write_sectors",
                               .kernel = IN_MEMORY(STORE),
                               .turns = 512,
                               .each = 4,
                               .footprint = IN_L2,
                               .apart = 1},
    [RATE_L2_WRITE_LINES] =
        {
            .name = "l2_write_lines",
            .kernel = IN_MEMORY(STORE),
            .turns = 64,
            .each = WARP_SIZE,
            .footprint = IN_L2,
            .apart = 3 * WORDS_A_LINE + 8,
        },
    [RATE_ATOMIC_SECTORS] = {.name = "atomic_sectors",
                             .kernel = IN_MEMORY(ATOMIC),
                             .turns = 256,
                             .each = 4,
                             .footprint = IN_L2,
                             .apart = 1},
    [RATE_ONE_ADDRESS_ATOMICS] = {.name = "one_address_atomics",
                                  .kernel = IN_MEMORY(ATOMIC),
                                  .turns = 4,
                                  .each = WARP_SIZE,
                                  .footprint = 1,
                                  .blocks_an_sm = 4},
    [RATE_ONE_ADDRESS_FLOAT_ATOMICS] =
        {
            .name = "one_address_float_atomics",
            .kernel = IN_MEMORY(FLOAT_ATOMIC),
            .turns = 4,
            .each = WARP_SIZE,
            .footprint = 1,
            .blocks_an_sm = 4,
        },
    [RATE_DRAM_BYTES] =
        {
            .name = "dram_bytes",
            .kernel = IN_MEMORY(L2_LOAD),
            .turns = 496,
            .each = 4 * WARP_SIZE,
            .footprint = IN_DRAM,
            .apart = 1,
            .blocks_an_sm = 8,
        },
    [RATE_DRAM_LINES] =
        {
            .name = "dram_lines",
            .kernel = IN_MEMORY(L2_LOAD),
            .turns = 64,
            .each = WARP_SIZE,
            .footprint = IN_DRAM,
            .apart = 1021 * WORDS_A_LINE,
            .blocks_an_sm = 8,
        },
    [RATE_BLOCKS] = {.name = "blocks",
                     .kernel = NOTHING,
                     .turns = 1,
                     .each = 1,
                     .blocks_an_sm = 4096,
                     .threads = WARP_SIZE},
    [LATENCY_FP32] = {.name = "fp32_latency", .kernel = IN_SM(FP32, 1), .turns = 1 << 18},
    [LATENCY_FP64] = {.name = "fp64_latency", .kernel = IN_SM(FP64, 1), .turns = 1 << 17},
    [LATENCY_SPECIAL] = {.name = "special_latency", .kernel = IN_SM(SPECIAL, 1), .turns = 1 << 16},
    [LATENCY_SHARED] = {.name = "shared_latency",
                        .kernel = IN_SM(SHARED_LOAD, 1),
                        .turns = 1 << 16},
    [LATENCY_BARRIER] = {.name = "barrier_latency",
                         .kernel = IN_SM(BARRIER, 1),
                         .turns = 1 << 16,
                         .threads = THREADS},
    [LATENCY_L1] = {.name = "l1_latency",
                    .kernel = CHASE(L1_LOAD),
                    .turns = 1 << 16,
                    .footprint = IN_L1},
    [LATENCY_L2] = {.name = "l2_latency",
                    .kernel = CHASE(L2_LOAD),
                    .turns = 1 << 14,
                    .footprint = IN_L2},
    [LATENCY_DRAM] = {.name = "dram_latency",
                      .kernel = CHASE(L2_LOAD),
                      .turns = 1 << 12,
                      .footprint = IN_DRAM},
    [LATENCY_BLOCK] = {.name = "block_latency",
                       .kernel = NOTHING,
                       .turns = 1024,
                       .blocks_an_sm = 1024,
                       .threads = THREADS,
                       .fills_sm = true},
    [LATENCY_LAUNCH] = {.name = "launch_latency", .kernel = IN_SM(FP32, 1), .turns = 1 << 12},
};

// The settings' `kernel` is the probe's index, and their size multiplies its turns.
static double plan_probe(const Device *gpu, const Settings *settings, Plan *plan) {
    const Probe *probe = &probes[settings->kernel];
    const GpuInfo *info = gpu_info_of(gpu);
    int blocks_an_sm = probe->blocks_an_sm ? probe->blocks_an_sm : probe->each ? BLOCKS_AN_SM : 0;
    int blocks = MAX(blocks_an_sm * info->multiprocessors, 1);
    int threads = probe->threads ? probe->threads : probe->each ? THREADS : WARP_SIZE;
    // Each turn goes on where the whole grid's last one ended. An odd number of lines visits them
    // all.
    uint32_t leap = ((uint32_t)(blocks * threads) * (uint32_t)probe->apart) | WORDS_A_LINE;
    *plan = (Plan){
        .buffers = {plan_vector("data", probe->footprint + 1, WARP_SIZE, PTX_REAL, 0)},
        .buffer_count = 1,
        .launches = {{
            .kernel = probe->kernel,
            .grid = {blocks, 1, 1},
            .block = {threads, 1, 1},
            .args = {arg_buffer(0), arg_int(0), arg_int(probe->turns * settings->size.x)},
            .loop_iterations = probe->turns,
            .is_apart = true,
            .shared_bytes = probe->fills_sm ? (uint32_t)info->shared_on_request : 0,
        }},
        .launch_count = 1,
    };
    const LaunchArg walk[] = {arg_int(probe->footprint - 1), arg_int(probe->apart),
                              arg_int(probe->each ? (int)leap : 33 * WORDS_A_LINE)};
    if (probe->footprint)
        memcpy(plan->launches[0].args + 3, walk, sizeof walk);
    return probe->turns * (probe->each ? (double)probe->each * blocks * threads / WARP_SIZE : 1);
}

// A launch's own cost is what is left of its time once the turns are taken away. To time empty
// launches would be to time the host.
static bool measure(Stopwatch *watch, GpuRate rate, double *value, Error *error) {
    static const Workload workload = {.plan = plan_probe};
    Speed once;
    Speed twice = {0};
    if (!speed_measure(watch, &workload, &(Settings){.kernel = (int)rate, .size = {.x = 1}}, &once,
                       error) ||
        (rate == LATENCY_LAUNCH &&
         !speed_measure(watch, &workload, &(Settings){.kernel = (int)rate, .size = {.x = 2}},
                        &twice, error)))
        return false;
    *value = rate == LATENCY_LAUNCH ? 2 * once.median - twice.median
             : probes[rate].each    ? speed_rate(once)
                                    : 1 / speed_rate(once);
    return true;
}

json_t *bench_measure_rates(Device *gpu, bool prints, Error *error) {
    Stopwatch watch = {.gpu = gpu, .runs = SPEED_MOST_RUNS};
    json_t *rates = json_object();
    GpuRate rate = 0;
    for (double value; rate < GPU_RATES && measure(&watch, rate, &value, error); rate++) {
        const Probe *probe = &probes[rate];
        json_object_set_new(rates, probe->name, json_real(value));
        if (prints)
            printf("  %-26s %10.4g %s\n", probe->name, probe->each ? value / 1e9 : value * 1e9,
                   probe->each ? "billion a second" : "ns");
    }
    run_free(&watch.run);
    if (rate == GPU_RATES)
        return rates;
    json_decref(rates);
    return NULL;
}
