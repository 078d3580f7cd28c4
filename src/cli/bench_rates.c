// warpglass bench rates: measures the rates and latencies that the model of time is made from.
#include "cli/commands.h"
#include "kernels/rates.h"
#include "performance/card.h"
#include "queries/speed.h"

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

static const Probe probes[CARD_RATES] = {
    [RATE_FP32] = {"fp32", IN_SM(FP32, RATE_CHAINS), 1024, RATE_CHAINS},
    [RATE_FP64] = {"fp64", IN_SM(FP64, RATE_CHAINS), 512, RATE_CHAINS},
    [RATE_INTEGER] = {"integer", IN_SM(INTEGER, RATE_CHAINS), 512, RATE_CHAINS},
    [RATE_SPECIAL] = {"special", IN_SM(SPECIAL, RATE_CHAINS), 256, RATE_CHAINS},
    [RATE_TENSOR] = {"tensor_flop", {"tensor", "rates"}, 256, RATE_CHAINS * 2 * 16 * 16 * 16},
    [RATE_WAVEFRONTS] = {"wavefronts", IN_SM(SHARED_LOAD, RATE_CHAINS), 256, RATE_CHAINS},
    [RATE_SHUFFLES] = {"shuffles", IN_SM(SHUFFLE, RATE_CHAINS), 256, RATE_CHAINS},
    [RATE_CONSTANT_ADDRESSES] = {"constant_addresses", IN_SM(CONSTANT_LOAD, RATE_CHAINS), 16,
                                 RATE_CHAINS *WARP_SIZE},
    [RATE_SHARED_ATOMICS] = {"shared_atomics", IN_SM(SHARED_ATOMIC, RATE_CHAINS), 128, RATE_CHAINS},
    [RATE_SHARED_FLOAT_ATOMICS] = {"shared_float_atomics", IN_SM(SHARED_FLOAT_ATOMIC, RATE_CHAINS),
                                   64, RATE_CHAINS},
    [RATE_L1_LINES] = {"l1_lines", IN_MEMORY(L1_LOAD), 256, WARP_SIZE, IN_L1, WORDS_A_LINE + 1},
    [RATE_L2_READ_SECTORS] = {"l2_read_sectors", IN_MEMORY(L2_LOAD), 512, 4, 8 * IN_L2, 1},
    [RATE_L2_READ_LINES] = {"l2_read_lines", IN_MEMORY(L2_LOAD), 128, WARP_SIZE, IN_L2,
                            3 * WORDS_A_LINE + 8},
    [RATE_L2_WRITE_SECTORS] = {"l2_write_sectors", IN_MEMORY(STORE), 512, 4, IN_L2, 1},
    [RATE_L2_WRITE_LINES] = {"l2_write_lines", IN_MEMORY(STORE), 64, WARP_SIZE, IN_L2,
                             3 * WORDS_A_LINE + 8},
    [RATE_ATOMIC_SECTORS] = {"atomic_sectors", IN_MEMORY(ATOMIC), 256, 4, IN_L2, 1},
    [RATE_ONE_ADDRESS_ATOMICS] = {"one_address_atomics", IN_MEMORY(ATOMIC), 4, WARP_SIZE, 1,
                                  .blocks_an_sm = 4},
    [RATE_ONE_ADDRESS_FLOAT_ATOMICS] = {"one_address_float_atomics", IN_MEMORY(FLOAT_ATOMIC), 4,
                                        WARP_SIZE, 1, .blocks_an_sm = 4},
    [RATE_DRAM_BYTES] = {"dram_bytes", IN_MEMORY(L2_LOAD), 496, 4 * WARP_SIZE, IN_DRAM, 1,
                         .blocks_an_sm = 8},
    [RATE_DRAM_LINES] = {"dram_lines", IN_MEMORY(L2_LOAD), 64, WARP_SIZE, IN_DRAM,
                         1021 * WORDS_A_LINE, .blocks_an_sm = 8},
    [RATE_BLOCKS] = {"blocks", NOTHING, 1, 1, .blocks_an_sm = 4096, .threads = WARP_SIZE},
    [LATENCY_FP32] = {"fp32_latency", IN_SM(FP32, 1), 1 << 18},
    [LATENCY_FP64] = {"fp64_latency", IN_SM(FP64, 1), 1 << 17},
    [LATENCY_SPECIAL] = {"special_latency", IN_SM(SPECIAL, 1), 1 << 16},
    [LATENCY_SHARED] = {"shared_latency", IN_SM(SHARED_LOAD, 1), 1 << 16},
    [LATENCY_BARRIER] = {"barrier_latency", IN_SM(BARRIER, 1), 1 << 16, .threads = THREADS},
    [LATENCY_L1] = {"l1_latency", CHASE(L1_LOAD), 1 << 16, .footprint = IN_L1},
    [LATENCY_L2] = {"l2_latency", CHASE(L2_LOAD), 1 << 14, .footprint = IN_L2},
    [LATENCY_DRAM] = {"dram_latency", CHASE(L2_LOAD), 1 << 12, .footprint = IN_DRAM},
    [LATENCY_BLOCK] = {"block_latency", NOTHING, 1024, .blocks_an_sm = 1024, .threads = THREADS,
                       .fills_sm = true},
    [LATENCY_LAUNCH] = {"launch_latency", IN_SM(FP32, 1), 1 << 12},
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
    *plan = (Plan){{plan_vector("data", probe->footprint + 1, WARP_SIZE, PTX_REAL, 0)},
                   1,
                   {{probe->kernel,
                     {blocks, 1, 1},
                     {threads, 1, 1},
                     {arg_buffer(0), arg_int(0), arg_int(probe->turns * settings->size.x)},
                     probe->turns,
                     .is_apart = true,
                     .shared_bytes = probe->fills_sm ? (uint32_t)info->shared_on_request : 0}},
                   1};
    const LaunchArg walk[] = {arg_int(probe->footprint - 1), arg_int(probe->apart),
                              arg_int(probe->each ? (int)leap : 33 * WORDS_A_LINE)};
    if (probe->footprint)
        memcpy(plan->launches[0].args + 3, walk, sizeof walk);
    return probe->turns * (probe->each ? (double)probe->each * blocks * threads / WARP_SIZE : 1);
}

// A launch's own cost is what is left of its time once the turns are taken away. To time empty
// launches would be to time the host.
static bool measure(Stopwatch *watch, CardRate rate, double *value, Error *error) {
    static const Workload workload = {.plan = plan_probe};
    Speed once, twice = {0};
    if (!speed_measure(watch, &workload, &(Settings){.kernel = (int)rate, .size = {1}}, &once,
                       error) ||
        (rate == LATENCY_LAUNCH &&
         !speed_measure(watch, &workload, &(Settings){.kernel = (int)rate, .size = {2}}, &twice,
                        error)))
        return false;
    *value = rate == LATENCY_LAUNCH ? 2 * once.median - twice.median
             : probes[rate].each    ? speed_rate(once)
                                    : 1 / speed_rate(once);
    return true;
}

json_t *bench_measure_rates(Device *gpu, bool prints, Error *error) {
    Stopwatch watch = {gpu, SPEED_MOST_RUNS};
    json_t *rates = json_object();
    CardRate rate = 0;
    for (double value; rate < CARD_RATES && measure(&watch, rate, &value, error); rate++) {
        const Probe *probe = &probes[rate];
        json_object_set_new(rates, probe->name, json_real(value));
        if (prints)
            printf("  %-26s %10.4g %s\n", probe->name, probe->each ? value / 1e9 : value * 1e9,
                   probe->each ? "billion a second" : "ns");
    }
    run_free(&watch.run);
    if (rate == CARD_RATES)
        return rates;
    json_decref(rates);
    return NULL;
}
