// The simulator's quick ways must give what its plainest way does: the portable code on one core,
// with every operation run and every request counted lane by lane.
#include "support.h"

#include "analysis/request.h"
#include "sim/write_log.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

typedef struct {
    uint64_t memory, printed; // digests
    uint64_t requests, pieces, ideal;
    bool is_deferred;
} Result;

static void trace_all(void *context, const SimBlock *block) {
    (void)context;
    block->warps->block->is_traced = true;
}

static void ignore_operation(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    (void)context, (void)warp, (void)op, (void)lanes;
}

static void count_plainly(void *context, const SimAccess *access) {
    Result *result = context;
    for (PtxSpace space = PTX_SPACE_GLOBAL; space <= PTX_SPACE_SHARED; space++) {
        WarpRequest request = request_of(access, space);
        RequestCost cost = space == PTX_SPACE_SHARED ? request_wavefronts(&request, NULL)
                                                     : request_sectors(&request);
        result->requests += request.lanes != 0;
        result->pieces += (uint64_t)cost.pieces;
        result->ideal += (uint64_t)cost.ideal;
    }
}

// With 0 cores it runs the plainest way.
static Result run(Bench *bench, const char *kernel, SimCode code, int cores, uint32_t seed) {
    int n = 20 + random_below(&seed, 60);
    Dim3 block = {random_below(&seed, 2) ? 16 : 1 + random_below(&seed, 16),
                  4 + random_below(&seed, 13), 1};
    size_t bytes = (size_t)n * (size_t)n * sizeof(float);
    uint64_t params[] = {bench_alloc(bench, "out", bytes), bench_alloc(bench, "in", bytes),
                         (uint64_t)n};
    for (int i = 0; i < n * n; i++)
        ((float *)bench_bytes(bench, params[1]))[i] = (float)random_below(&seed, 10000) / 9999;
    SimKernel *linked = bench_link(bench, kernel, code);
    Result result = {0};
    SimOutput output = {0};
    Counts counts = {0};
    Dim3 grid = {DIVIDE_UP(n, block.x), DIVIDE_UP(n, block.y), 1};
    Sample all = sample_choose(grid, 0);
    Counters counters = {&counts, &all};
    SimObserver observer =
        cores ? counters_observer(&counters)
              : (SimObserver){&result, .block_begin = trace_all, .access = count_plainly,
                              .operation = ignore_operation};
    observer.bad_access = sim_drop_bad_access;
    SimLaunch launch = {linked,
                        bench->memory,
                        grid,
                        block,
                        params,
                        .observer = &observer,
                        .cores = MAX(cores, 1),
                        .output = &output,
                        .may_defer_writes = cores > 0};
    assert_int_equal(sim_launch(&launch).kind, SIM_FAULT_NONE);
    Traffic sums[] = {traffic_sum(counts.work.global), traffic_sum(counts.work.shared)};
    for (int i = 0; i < COUNT_OF(sums); i++) {
        result.requests += sums[i].requests;
        result.pieces += sums[i].pieces;
        result.ideal += sums[i].ideal;
    }
    result.memory = XXH3_64bits(bench_bytes(bench, params[0]), bytes);
    result.printed =
        output.text.items ? XXH3_64bits(output.text.items, (size_t)output.text.count) : 0;
    result.is_deferred = sim_can_defer_writes(&launch);
    free(output.text.items);
    counts_free(&counts);
    sample_free(&all);
    sim_kernel_free(linked);
    return result;
}

TEST(results_and_counts_are_the_same_in_every_code_and_on_any_cores) {
    const struct {
        const char *name;
        bool is_deferred;
    } kernels[] = {
        {"tiled"}, {"overrun"}, {"float_sums", true}, {"last_word", true}, {"handed_on"}};
    Bench bench = bench_open_file("shortcuts.ptx");
    for (int i = 0; i < COUNT_OF(kernels); i++)
        for (uint32_t seed = 1; seed <= 12; seed++) {
            Result plain = run(&bench, kernels[i].name, SIM_PORTABLE_CODE, 0, seed * 7919);
            for (SimCode code = SIM_FASTEST_CODE; code <= SIM_PORTABLE_CODE; code++) {
                Result quick =
                    run(&bench, kernels[i].name, code, 1 + (int)(seed + code) % 4, seed * 7919);
                assert_memory_equal(&quick, &plain, offsetof(Result, is_deferred));
                assert_int_equal(quick.is_deferred, kernels[i].is_deferred);
            }
        }
    bench_close(&bench);
}

enum { SIDE = 64, BLOCK_SIDE = 8, LAST_BLOCK = SIDE * SIDE / (BLOCK_SIDE * BLOCK_SIDE) - 1 };

typedef struct {
    sem_t last_has_begun;
    bool was_overtaken;
} Delay;

static void hold_first_block(void *context, const SimBlock *block) {
    Delay *delay = context;
    struct timespec limit = {.tv_sec = time(NULL) + 20};
    if (block->number == LAST_BLOCK)
        sem_post(&delay->last_has_begun);
    if (block->number == 0)
        delay->was_overtaken = sem_timedwait(&delay->last_has_begun, &limit) == 0;
}

TEST(a_core_that_is_held_up_neither_stops_the_others_nor_changes_a_sum) {
    Bench bench = bench_open_file("shortcuts.ptx");
    uint64_t params[] = {bench_alloc(&bench, "out", 3 * sizeof(float)),
                         bench_alloc(&bench, "in", sizeof(float) * SIDE * SIDE), SIDE};
    float *out = (float *)bench_bytes(&bench, params[0]), sums[2][3];
    uint32_t seed = 7919;
    for (int i = 0; i < SIDE * SIDE; i++)
        ((float *)bench_bytes(&bench, params[1]))[i] = (float)random_below(&seed, 10000) / 9999;
    SimKernel *linked = bench_link(&bench, "float_sums", SIM_FASTEST_CODE);
    Delay delay = {0};
    sem_init(&delay.last_has_begun, 0, 0);
    SimObserver observer = {&delay, .block_begin = hold_first_block};
    for (int cores = 1; cores <= 2; cores++) {
        memset(out, 0, sizeof sums[0]);
        SimLaunch launch = {linked,
                            bench.memory,
                            {SIDE / BLOCK_SIDE, SIDE / BLOCK_SIDE, 1},
                            {BLOCK_SIDE, BLOCK_SIDE, 1},
                            params,
                            .observer = cores > 1 ? &observer : NULL,
                            .cores = cores,
                            .may_defer_writes = true};
        assert_int_equal(sim_launch(&launch).kind, SIM_FAULT_NONE);
        memcpy(sums[cores - 1], out, sizeof sums[0]);
    }
    assert_true(delay.was_overtaken);
    assert_true(sums[0][0] > 0);
    assert_memory_equal(sums[0], sums[1], sizeof sums[0]);
    sem_destroy(&delay.last_has_begun);
    sim_kernel_free(linked);
    bench_close(&bench);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_and_counts_are_the_same_in_every_code_and_on_any_cores),
        cmocka_unit_test(a_core_that_is_held_up_neither_stops_the_others_nor_changes_a_sum)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
