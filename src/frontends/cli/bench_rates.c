// `warpglass bench rates` measures the rates and latencies that the model of time is made from.
// Each has a *probe*: a launch of kernels/rates.cu that does one thing over and over. For a rate,
// enough warps run to keep every SM busy. For a latency, one warp runs, and each iteration waits
// for the one before.
#include "analysis/timing/gpu_model.h"
#include "frontends/cli/bench.h"
#include "kernels/rates.h"
#include "ui/queries/speed.h"

enum { USUAL_THREADS = 256, USUAL_BLOCKS_PER_SM = 32 };                 // for a rate
enum { LINE_WORDS = 32, WARP_SECTORS = 4, WARP_BYTES = 4 * WARP_SIZE }; // with a word for each lane
enum { WMMA_FLOPS = 2 * 16 * 16 * 16 };

// These footprints, in words, fit in each level of memory and not in the level before it.
enum { IN_L1 = 1 << 13, IN_L2 = 1 << 19, IN_DRAM = 1 << 27 };

// A *chase* is a series of loads of which each waits for the last. It goes this far in each
// iteration, since a leap of an odd number of cache lines visits them all.
enum { CHASE_LEAP = 33 * LINE_WORDS };

typedef struct {
    const char *name;
    Kernel kernel;
    int iterations;
    int work_per_warp; // in each iteration, in the rate's own unit; 0 for a latency
    int footprint;     // all the memory that is accessed, in words; 0 for none
    int thread_stride; // the distance between the words of neighbouring threads
    int blocks_per_sm; // 0 for the usual
    int threads;       // in a block; 0 for the usual
    bool fills_sm;     // a block takes all of an SM's shared memory
} RateProbe;

// These are the kernels of rates.cu. `tile` and `second` are their template arguments. A *chain* is
// a series of operations of which each needs the last, and a thread may run several.
#define IN_SM(what, chains)                                                                        \
    { .name = "in_sm", .file = "rates", .tile = REPEAT_##what, .second = (chains) }
#define IN_MEMORY(what)                                                                            \
    { .name = "in_memory", .file = "rates", .tile = REPEAT_##what }
#define CHASE(what)                                                                                \
    { .name = "chase", .file = "rates", .tile = REPEAT_##what }
#define TENSOR                                                                                     \
    { .name = "tensor", .file = "rates" }
#define NOTHING                                                                                    \
    { .name = "nothing", .file = "rates" }

// This makes the table's row for a GpuRate, from its name, its kernel and its other fields.
#define PROBE(rate, its_name, ...) [rate] = {.name = (its_name), .kernel = __VA_ARGS__}

static const RateProbe probes[GPU_RATES] = {
    PROBE(RATE_FP32, "fp32", IN_SM(FP32, RATE_CHAINS), .iterations = 1024,
          .work_per_warp = RATE_CHAINS),
    PROBE(RATE_FP64, "fp64", IN_SM(FP64, RATE_CHAINS), .iterations = 512,
          .work_per_warp = RATE_CHAINS),
    PROBE(RATE_INTEGER, "integer", IN_SM(INTEGER, RATE_CHAINS), .iterations = 512,
          .work_per_warp = RATE_CHAINS),
    PROBE(RATE_SPECIAL, "special", IN_SM(SPECIAL, RATE_CHAINS), .iterations = 256,
          .work_per_warp = RATE_CHAINS),
    PROBE(RATE_TENSOR, "tensor_flop", TENSOR, .iterations = 256,
          .work_per_warp = RATE_CHAINS * WMMA_FLOPS),
    PROBE(RATE_WAVEFRONTS, "wavefronts", IN_SM(SHARED_LOAD, RATE_CHAINS), .iterations = 256,
          .work_per_warp = RATE_CHAINS),
    PROBE(RATE_SHUFFLES, "shuffles", IN_SM(SHUFFLE, RATE_CHAINS), .iterations = 256,
          .work_per_warp = RATE_CHAINS),
    PROBE(RATE_CONSTANT_ADDRESSES, "constant_addresses", IN_SM(CONSTANT_LOAD, RATE_CHAINS),
          .iterations = 16, .work_per_warp = RATE_CHAINS * WARP_SIZE),
    PROBE(RATE_SHARED_ATOMICS, "shared_atomics", IN_SM(SHARED_ATOMIC, RATE_CHAINS),
          .iterations = 128, .work_per_warp = RATE_CHAINS),
    PROBE(RATE_SHARED_FLOAT_ATOMICS, "shared_float_atomics",
          IN_SM(SHARED_FLOAT_ATOMIC, RATE_CHAINS), .iterations = 64, .work_per_warp = RATE_CHAINS),
    PROBE(RATE_L1_LINES, "l1_lines", IN_MEMORY(L1_LOAD), .iterations = 256,
          .work_per_warp = WARP_SIZE, .footprint = IN_L1, .thread_stride = LINE_WORDS + 1),
    PROBE(RATE_L2_READ_SECTORS, "l2_read_sectors", IN_MEMORY(L2_LOAD), .iterations = 512,
          .work_per_warp = WARP_SECTORS, .footprint = 8 * IN_L2, .thread_stride = 1),
    PROBE(RATE_L2_READ_LINES, "l2_read_lines", IN_MEMORY(L2_LOAD), .iterations = 128,
          .work_per_warp = WARP_SIZE, .footprint = IN_L2, .thread_stride = 3 * LINE_WORDS + 8),
    PROBE(RATE_L2_WRITE_SECTORS, "l2_write_sectors", IN_MEMORY(STORE), .iterations = 512,
          .work_per_warp = WARP_SECTORS, .footprint = IN_L2, .thread_stride = 1),
    PROBE(RATE_L2_WRITE_LINES, "l2_write_lines", IN_MEMORY(STORE), .iterations = 64,
          .work_per_warp = WARP_SIZE, .footprint = IN_L2, .thread_stride = 3 * LINE_WORDS + 8),
    PROBE(RATE_ATOMIC_SECTORS, "atomic_sectors", IN_MEMORY(ATOMIC), .iterations = 256,
          .work_per_warp = WARP_SECTORS, .footprint = IN_L2, .thread_stride = 1),
    PROBE(RATE_ONE_ADDRESS_ATOMICS, "one_address_atomics", IN_MEMORY(ATOMIC), .iterations = 4,
          .work_per_warp = WARP_SIZE, .footprint = 1, .blocks_per_sm = 4),
    PROBE(RATE_ONE_ADDRESS_FLOAT_ATOMICS, "one_address_float_atomics", IN_MEMORY(FLOAT_ATOMIC),
          .iterations = 4, .work_per_warp = WARP_SIZE, .footprint = 1, .blocks_per_sm = 4),
    PROBE(RATE_DRAM_BYTES, "dram_bytes", IN_MEMORY(L2_LOAD), .iterations = 496,
          .work_per_warp = WARP_BYTES, .footprint = IN_DRAM, .thread_stride = 1,
          .blocks_per_sm = 8),
    PROBE(RATE_DRAM_LINES, "dram_lines", IN_MEMORY(L2_LOAD), .iterations = 64,
          .work_per_warp = WARP_SIZE, .footprint = IN_DRAM, .thread_stride = 1021 * LINE_WORDS,
          .blocks_per_sm = 8),
    PROBE(RATE_BLOCKS, "blocks", NOTHING, .iterations = 1, .work_per_warp = 1,
          .blocks_per_sm = 4096, .threads = WARP_SIZE),
    PROBE(LATENCY_FP32, "fp32_latency", IN_SM(FP32, 1), .iterations = 1 << 18),
    PROBE(LATENCY_FP64, "fp64_latency", IN_SM(FP64, 1), .iterations = 1 << 17),
    PROBE(LATENCY_SPECIAL, "special_latency", IN_SM(SPECIAL, 1), .iterations = 1 << 16),
    PROBE(LATENCY_SHARED, "shared_latency", IN_SM(SHARED_LOAD, 1), .iterations = 1 << 16),
    PROBE(LATENCY_BARRIER, "barrier_latency", IN_SM(BARRIER, 1), .iterations = 1 << 16,
          .threads = USUAL_THREADS),
    PROBE(LATENCY_L1, "l1_latency", CHASE(L1_LOAD), .iterations = 1 << 16, .footprint = IN_L1),
    PROBE(LATENCY_L2, "l2_latency", CHASE(L2_LOAD), .iterations = 1 << 14, .footprint = IN_L2),
    PROBE(LATENCY_DRAM, "dram_latency", CHASE(L2_LOAD), .iterations = 1 << 12,
          .footprint = IN_DRAM),
    PROBE(LATENCY_BLOCK, "block_latency", NOTHING, .iterations = 1024, .blocks_per_sm = 1024,
          .threads = USUAL_THREADS, .fills_sm = true),
    PROBE(LATENCY_LAUNCH, "launch_latency", IN_SM(FP32, 1), .iterations = 1 << 12),
};

static bool is_rate(const RateProbe *probe) {
    return probe->work_per_warp > 0;
}

static int count_blocks(const RateProbe *probe, const GpuInfo *gpu) {
    if (probe->blocks_per_sm)
        return probe->blocks_per_sm * gpu->multiprocessors;
    return is_rate(probe) ? USUAL_BLOCKS_PER_SM * gpu->multiprocessors : 1;
}

static int count_threads(const RateProbe *probe) {
    if (probe->threads)
        return probe->threads;
    return is_rate(probe) ? USUAL_THREADS : WARP_SIZE;
}

// Adds the arguments with which a kernel walks through memory: a mask for the footprint, the stride
// between threads, and the leap from one iteration to the next.
static void add_walk_arguments(Launch *launch, const RateProbe *probe) {
    // For a rate, each iteration goes on where the whole grid's last one ended. The leap is made an
    // odd number of lines, so that it visits them all.
    uint32_t grid_threads = (uint32_t)(launch->grid.x * launch->block.x);
    uint32_t grid_leap = (grid_threads * (uint32_t)probe->thread_stride) | LINE_WORDS;

    launch->args[3] = arg_int(probe->footprint - 1);
    launch->args[4] = arg_int(probe->thread_stride);
    launch->args[5] = arg_int(is_rate(probe) ? (int)grid_leap : CHASE_LEAP);
}

// Lists a probe's buffer and launch for the timer, and returns its amount of work. The settings'
// `kernel` is the probe's index, and their size multiplies its iterations.
static double plan_probe(const Device *gpu, const Settings *settings, Plan *plan) {
    const RateProbe *probe = &probes[settings->kernel];
    const GpuInfo *info = gpu_info_of(gpu);
    int blocks = count_blocks(probe, info);
    int threads = count_threads(probe);

    // The second argument is a zero that the compiler cannot see, and so cannot optimise away.
    Launch launch = {
        .kernel = probe->kernel,
        .grid = {blocks, 1, 1},
        .block = {threads, 1, 1},
        .args = {arg_buffer(0), arg_int(0), arg_int(probe->iterations * settings->size.x)},
        .loop_iterations = probe->iterations,
        .is_apart = true,
        .shared_bytes = probe->fills_sm ? (uint32_t)info->shared_on_request : 0,
    };
    if (probe->footprint)
        add_walk_arguments(&launch, probe);
    *plan = (Plan){
        .buffers = {plan_vector("data", probe->footprint + 1, WARP_SIZE, PTX_REAL, 0)},
        .buffer_count = 1,
        .launches = {launch},
        .launch_count = 1,
    };

    if (!is_rate(probe))
        return probe->iterations;
    double warps = (double)blocks * threads / WARP_SIZE;
    return warps * probe->work_per_warp * probe->iterations;
}

// Times a probe, with `multiple` times its usual iterations.
static bool time_probe(Stopwatch *watch, GpuRate rate, int multiple, Speed *speed, Error *error) {
    static const Workload workload = {.plan = plan_probe};
    Settings settings = {.kernel = (int)rate, .size = {.x = multiple}};
    return speed_measure(watch, &workload, &settings, speed, error);
}

// Gives a rate in its units a second, or a latency in seconds.
static bool measure(Stopwatch *watch, GpuRate rate, double *value, Error *error) {
    Speed once;
    if (!time_probe(watch, rate, 1, &once, error))
        return false;
    if (rate != LATENCY_LAUNCH) {
        *value = is_rate(&probes[rate]) ? speed_rate(once) : 1 / speed_rate(once);
        return true;
    }

    // A launch's own cost is what is left of its time once the iterations are taken away. To time
    // empty launches would be to time the host.
    Speed twice;
    if (!time_probe(watch, rate, 2, &twice, error))
        return false;
    double iterations_time = twice.median - once.median;
    *value = once.median - iterations_time;
    return true;
}

static void print_value(const RateProbe *probe, double value) {
    if (is_rate(probe))
        printf("  %-26s %10.4g billion a second\n", probe->name, value / 1e9);
    else
        printf("  %-26s %10.4g ns\n", probe->name, value * 1e9);
}

static bool measure_all(Stopwatch *watch, bool prints, json_t *values, Error *error) {
    for (GpuRate rate = 0; rate < GPU_RATES; rate++) {
        double value = 0;
        if (!measure(watch, rate, &value, error))
            return false;

        json_object_set_new(values, probes[rate].name, json_real(value));
        if (prints)
            print_value(&probes[rate], value);
    }
    return true;
}

static json_t *time_rates(Device *gpu, const BenchJob *job, Error *error) {
    Stopwatch watch = {.gpu = gpu, .runs = SPEED_MOST_RUNS};
    json_t *values = json_object();
    bool fine = measure_all(&watch, job->prints, values, error);
    run_free(&watch.run);
    if (fine)
        return values;

    json_decref(values);
    return NULL;
}

bool bench_rates(const BenchJob *job, Error *error) {
    return bench_on_gpu(job, "rates", "each is", time_rates, error);
}
