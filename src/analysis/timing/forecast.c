#include "analysis/timing/forecast.h"

#include "analysis/timing/latency.h"
#include "analysis/timing/occupancy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_TIMED_BLOCKS = 256, MOST_TIMED_OPS = 300000, LEAST_L1_BYTES = 16384 };

static bool find_residency(const SimLaunch *launch, const GpuModel *card, KernelUsage usage,
                           Residency *residency, Error *error) {
    const GpuInfo *gpu = &card->gpu;
    int fit =
        occupancy_of(gpu, usage, (int)dim3_volume(launch->block), launch->dynamic_shared_bytes)
            .blocks;
    int shared = usage.shared_bytes + (int)launch->dynamic_shared_bytes + gpu->shared_reserved;
    *residency = (Residency){
        .blocks = (int)MIN(fit, DIVIDE_UP(dim3_volume(launch->grid), gpu->multiprocessors)),
        .l1_bytes = MAX(card->l1_bytes - fit * shared, LEAST_L1_BYTES),
    };
    return fit || error_set(error, ERROR_OVER_LIMIT,
                            "a block of this kernel does not fit on an SM of the %s", gpu->name);
}

// Adds up how long the launch keeps each unit busy.
static void add_unit_seconds(const LaunchLog *log, const OpCost *costs, double seconds[UNITS]) {
    const SimKernel *linked = log->context.launch->linked;
    double *entries = memory_alloc((size_t)linked->ops.count, sizeof *entries);
    double warps = 0;
    for (const BlockLog *block = log->blocks.items; block < log->blocks.items + log->blocks.count;
         block++)
        for (int i = 0; i < block->runs.count; i++)
            if (block->runs.items[i] != RUN_BARRIER)
                entries[block->runs.items[i] / WARP_SIZE] += block->weight;
    for (int pc = 0; pc < linked->ops.count; pc++) {
        warps += entries[pc];
        for (Unit unit = 0; unit < UNITS; unit++)
            seconds[unit] += warps * costs[pc].seconds[unit];
        warps = linked->ops.items[pc].control == SIM_PLAIN ? warps : 0;
    }
    free(entries);
}

static void find_throughput_bounds(Forecast *forecast, const LaunchLog *log, const OpCost *costs) {
    const double *rates = log->context.card->rates;
    const MemoryTraffic *traffic = &forecast->traffic;
    double *bounds = forecast->bounds;
    double units[UNITS] = {0};
    add_unit_seconds(log, costs, units);
    bounds[BOUND_DRAM] =
        fmax((traffic->dram_read_bytes + traffic->dram_write_bytes) / rates[RATE_DRAM_BYTES],
             traffic->dram_lines / rates[RATE_DRAM_LINES]);
    bounds[BOUND_L2] = fmax(fmax(traffic->l2_read_sectors / rates[RATE_L2_READ_SECTORS],
                                 traffic->l2_read_lines / rates[RATE_L2_READ_LINES]),
                            fmax(traffic->l2_write_sectors / rates[RATE_L2_WRITE_SECTORS],
                                 traffic->l2_write_lines / rates[RATE_L2_WRITE_LINES]));
    bounds[BOUND_L1] =
        log->totals.global_seconds + log->totals.shared_seconds + units[UNIT_SHUFFLE];
    bounds[BOUND_CONSTANT] = log->totals.constant_seconds;
    bounds[BOUND_FP32] = units[UNIT_FP32];
    bounds[BOUND_FP64] = units[UNIT_FP64];
    bounds[BOUND_INTEGER] = units[UNIT_INTEGER];
    bounds[BOUND_SPECIAL] = units[UNIT_SPECIAL];
    bounds[BOUND_TENSOR] = units[UNIT_TENSOR];
    bounds[BOUND_ISSUE] = units[UNIT_ISSUE];
    bounds[BOUND_ATOMICS] = fmax(traffic->atomic_sectors / rates[RATE_ATOMIC_SECTORS],
                                 traffic->busiest_atomic_steps / rates[RATE_ONE_ADDRESS_ATOMICS]);
    bounds[BOUND_STARTS] = (double)forecast->blocks / rates[RATE_BLOCKS];
    bounds[BOUND_LAUNCH] = rates[LATENCY_LAUNCH];
}

// Returns the mean of some of the blocks' latencies, and gives the longest.
static BlockLatency mean_latency(const LaunchLog *log, const OpCost *costs, const double *latencies,
                                 double *longest) {
    int step = DIVIDE_UP(log->blocks.count, MOST_TIMED_BLOCKS);
    BlockLatency sum = {0};
    double weights = 0;
    for (int i = 0; i < log->blocks.count; i += step) {
        const BlockLog *block = &log->blocks.items[i];
        BlockLatency own = latency_of(&log->context, block, costs, latencies, MOST_TIMED_OPS);
        sum = (BlockLatency){
            .seconds = sum.seconds + block->weight * own.seconds,
            .waiting = sum.waiting + block->weight * own.waiting,
            .loop_iterations = sum.loop_iterations + block->weight * own.loop_iterations,
        };
        weights += block->weight;
        *longest = fmax(*longest, own.seconds);
    }
    return (BlockLatency){.seconds = sum.seconds / weights,
                          .waiting = sum.waiting / weights,
                          .loop_iterations = sum.loop_iterations / weights};
}

// The time for a wave of `blocks` on one SM. Each keeps the busiest unit busy for `work`, and waits
// for the rest of its time. By Erlang's loss formula, the unit is idle when all of them wait at
// once. Warps that loop with no barrier drift apart, and so count separately.
static double wave_seconds(int blocks, int warps, double work, BlockLatency latency) {
    int parts = (int)CLAMP(latency.loop_iterations, 1, warps);
    double load = latency.waiting * parts / work;
    double idle = 1;
    for (int n = 1; n <= blocks * parts; n++)
        idle = load * idle / (n + load * idle);
    return blocks ? fmax(blocks * work / (1 - idle), latency.seconds) : 0;
}

static double largest(const double *bounds, Bound first, Bound last) {
    return first == last ? bounds[first] : fmax(bounds[first], largest(bounds, first + 1, last));
}

static void find_time(Forecast *forecast, const LaunchLog *log, Residency residency,
                      BlockLatency latency, double longest) {
    double *bounds = forecast->bounds;
    int sms = log->context.card->gpu.multiprocessors;
    int warps = dim3_warps(log->context.launch->block);
    int64_t most_blocks = DIVIDE_UP(forecast->blocks, sms);
    int64_t waves = most_blocks / residency.blocks;
    double in_sm = largest(bounds, BOUND_L1, BOUND_ISSUE);
    double unevenness = (double)(sms * most_blocks) / (double)forecast->blocks;
    double busiest_sm = in_sm * unevenness;
    // A block on the busiest SM passes through these in turn, as far as it has to wait for them.
    const double stages[] = {largest(bounds, BOUND_DRAM, BOUND_L2),
                             unevenness * largest(bounds, BOUND_L1, BOUND_CONSTANT),
                             unevenness * largest(bounds, BOUND_FP32, BOUND_ISSUE),
                             bounds[BOUND_ATOMICS]};
    double work = bounds[BOUND_STARTS] / (double)most_blocks;
    double all = 0;
    double most = 0;
    for (int i = 0; i < COUNT_OF(stages); i++) {
        all += stages[i] / (double)most_blocks;
        most = fmax(most, stages[i] / (double)most_blocks);
    }
    work = fmax(work, most);
    latency.waiting += (all - most) * latency.waiting / latency.seconds;
    double seconds = (double)waves * wave_seconds(residency.blocks, warps, work, latency) +
                     wave_seconds((int)(most_blocks % residency.blocks), warps, work, latency);
    forecast->seconds = bounds[BOUND_LAUNCH] + fmax(seconds, longest);

    bounds[BOUND_LATENCY] =
        fmax(ceil((double)most_blocks / residency.blocks) * latency.seconds, longest);
    if (busiest_sm > 1.3 * in_sm)
        bounds[BOUND_FEW_BLOCKS] = busiest_sm;
    for (Bound bound = 0; bound < BOUNDS; bound++)
        forecast->limit =
            bounds[bound] > bounds[forecast->limit] ? (int32_t)bound : forecast->limit;
}

static bool is_not_cancelled(const SimLaunch *launch, Error *error) {
    return !sim_is_cancelled(launch) || error_set(error, ERROR_CANCELLED, "cancelled");
}

bool forecast_make(const SimLaunch *launch, int profile, KernelUsage usage, Forecast *forecast,
                   Error *error) {
    GpuModel card = gpu_model_of(profile);
    Residency residency;
    LaunchLog log = {0};
    *forecast = (Forecast){.blocks = dim3_volume(launch->grid), .profile = profile};
    bool fine = find_residency(launch, &card, usage, &residency, error) &&
                launch_log_record(&log, launch, &card, error);
    if (fine) {
        OpCost *costs = costs_of(launch->linked, &card);
        double *latencies = memory_alloc((size_t)log.access_count, sizeof *latencies);
        double longest = 0;
        forecast->totals = log.totals;
        forecast->warps_an_sm = residency.blocks * dim3_warps(launch->block);
        forecast->l1_bytes = residency.l1_bytes;
        forecast->traffic = hierarchy_run(&log, residency, latencies);
        find_throughput_bounds(forecast, &log, costs);
        BlockLatency latency = mean_latency(&log, costs, latencies, &longest);
        find_time(forecast, &log, residency, latency, longest);
        free(latencies);
        free(costs);
    }
    launch_log_free(&log);
    return fine && is_not_cancelled(launch, error);
}

static void list_requests(const LaunchLog *log, FollowedWarp *followed) {
    const LineFate *fates = followed->fates.items;
    for (int i = 0; i < followed->fates.count; i++) {
        const SimOp *op = log->motions[fates[i].access.access].op;
        if (i == 0 || fates[i].access.round != fates[i - 1].access.round)
            *ARRAY_PUSH(&followed->requests) =
                (FollowedRequest){.place = op->place, .kind = op->access, .first = i};
        followed->requests.items[followed->requests.count - 1].count++;
    }
    for (int i = 0; i < log->context.buffer_count; i++)
        snprintf(followed->buffers[i].s, sizeof(Word), "%s",
                 log->context.buffers[i]->name ? log->context.buffers[i]->name : "");
}

bool forecast_follow(const SimLaunch *launch, int profile, KernelUsage usage, LaunchThread thread,
                     FollowedWarp *followed, Error *error) {
    GpuModel card = gpu_model_of(profile);
    Residency residency;
    LaunchLog log = {0};
    BlockLogs own = {0};
    *followed = (FollowedWarp){.module = launch->linked->module};
    bool fine = find_residency(launch, &card, usage, &residency, error) &&
                launch_log_record(&log, launch, &card, error);
    const BlockLog *block =
        fine ? &log.blocks.items[launch_log_stand_in(&log, thread.block)] : NULL;
    if (block && block->number != thread.block) {
        SimFault fault =
            block_logs_record(&log.context, (SimBlocks){.first = thread.block, .count = 1}, &own);
        fine = !fault.kind || sim_fault_error(&fault, launch->linked, error);
        block = own.items;
    }
    if (fine) {
        followed->fates = hierarchy_follow(&log, residency, block, thread.thread / WARP_SIZE);
        list_requests(&log, followed);
    }
    block_logs_free(&own);
    launch_log_free(&log);
    return fine && is_not_cancelled(launch, error);
}

void followed_warp_free(FollowedWarp *followed) {
    free(followed->requests.items);
    free(followed->fates.items);
}
