// The simulator's quick ways must give what its plainest way does: the portable code on one core,
// with every operation run and every request counted lane by lane.
#include "support/support.h"

#include "analysis/counts/request.h"
#include "sim/write_log.h"

#include <math.h>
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
    Counters counters = {.counts = &counts, .sample = &all};
    SimObserver observer = cores ? counters_observer(&counters)
                                 : (SimObserver){.self = &result,
                                                 .block_begin = trace_all,
                                                 .access = count_plainly,
                                                 .operation = ignore_operation};
    observer.bad_access = sim_drop_bad_access;
    SimLaunch launch = {
        .linked = linked,
        .memory = bench->memory,
        .grid = grid,
        .block = block,
        .params = params,
        .observer = &observer,
        .cores = MAX(cores, 1),
        .output = &output,
        .may_defer_writes = cores > 0,
    };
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
    } kernels[] = {{.name = "tiled"},
                   {.name = "overrun"},
                   {"float_sums", true},
                   {"last_word", true},
                   {.name = "handed_on"}};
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
    float *out = (float *)bench_bytes(&bench, params[0]);
    float sums[2][3];
    uint32_t seed = 7919;
    for (int i = 0; i < SIDE * SIDE; i++)
        ((float *)bench_bytes(&bench, params[1]))[i] = (float)random_below(&seed, 10000) / 9999;
    SimKernel *linked = bench_link(&bench, "float_sums", SIM_FASTEST_CODE);
    Delay delay = {0};
    sem_init(&delay.last_has_begun, 0, 0);
    SimObserver observer = {.self = &delay, .block_begin = hold_first_block};
    for (int cores = 1; cores <= 2; cores++) {
        memset(out, 0, sizeof sums[0]);
        SimLaunch launch = {
            .linked = linked,
            .memory = bench.memory,
            .grid = {SIDE / BLOCK_SIDE, SIDE / BLOCK_SIDE, 1},
            .block = {BLOCK_SIDE, BLOCK_SIDE, 1},
            .params = params,
            .observer = cores > 1 ? &observer : NULL,
            .cores = cores,
            .may_defer_writes = true,
        };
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

// Each thread replaces its three floats' first with their multiply-add, `times` times over.
static const char fma_ptx[] =
    ".version 8.0\n.target sm_75\n.address_size 64\n"
    ".entry repeat(.param .u64 values, .param .u32 times) {\n"
    ".reg .pred %p; .reg .b32 %r<2>; .reg .b64 %rd; .reg .f32 %f<3>;\n"
    "ld.param.u64 %rd, [values]; ld.param.u32 %r0, [times]; mov.u32 %r1, %tid.x;\n"
    "mad.wide.u32 %rd, %r1, 12, %rd; ld.global.f32 %f0, [%rd];\n"
    "ld.global.f32 %f1, [%rd+4]; ld.global.f32 %f2, [%rd+8];\n"
    "again: fma.rn.f32 %f0, %f0, %f1, %f2;\n"
    "sub.u32 %r0, %r0, 1; setp.ne.u32 %p, %r0, 0; @%p bra again;\n"
    "st.global.f32 [%rd], %f0; ret; }\n";

TEST(a_multiply_add_rounds_once_in_every_lane) {
    const float cases[][3] = {{0x1.001p0F, 0x1.001p0F, 0x1p-80F},
                              {-0x1.001p0F, 0x1.001p0F, -0x1p-80F},
                              {0x1.000002p-75F, 0x1.fffffcp-76F, 0x1.000004p-127F},
                              {-0x1.000002p-75F, 0x1.fffffcp-76F, -0x1.000004p-127F}};
    Bench bench = bench_open(fma_ptx);
    uint64_t params[] = {bench_alloc(&bench, "values", WARP_SIZE * sizeof cases[0]), 1};
    float(*values)[3] = bench_bytes(&bench, params[0]);
    SimKernel *linked = bench_link(&bench, "repeat", SIM_PORTABLE_CODE);
    for (int i = 0; i < COUNT_OF(cases); i++)
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            const float *in = cases[i];
            float once = fmaf(in[0], in[1], in[2]);
            float twice = (float)((double)in[0] * in[1] + in[2]);
            memset(values, 0, WARP_SIZE * sizeof cases[0]);
            memcpy(values[lane], in, sizeof cases[0]);
            SimLaunch launch = {.linked = linked,
                                .memory = bench.memory,
                                .grid = {1, 1, 1},
                                .block = {WARP_SIZE, 1, 1},
                                .params = params};
            assert_int_equal(sim_launch(&launch).kind, SIM_FAULT_NONE);
            assert_true(once != twice);
            assert_true(values[lane][0] == once);
        }
    sim_kernel_free(linked);
    bench_close(&bench);
}

typedef struct {
    Cancel cancel; // first, so that its address is this struct's
    int pauses;
} CountedPauses;

static void count_pause(Cancel *cancel) {
    ((CountedPauses *)cancel)->pauses++;
}

TEST(sliced_work_can_pause_after_each_long_warp) {
    enum { WARPS = 8 };
    Bench bench = bench_open(fma_ptx);
    uint64_t values = bench_alloc(&bench, "values", sizeof(float[WARPS][WARP_SIZE][3]));
    SimKernel *linked = bench_link(&bench, "repeat", SIM_FASTEST_CODE);
    CountedPauses counted[] = {{.cancel = {.pause = count_pause}},
                               {.cancel = {.pause = count_pause}}};
    for (int is_long = 0; is_long < 2; is_long++) {
        uint64_t params[] = {values, is_long ? 4096 : 1};
        SimLaunch launch = {
            .linked = linked,
            .memory = bench.memory,
            .grid = {1, 1, 1},
            .block = {WARPS * WARP_SIZE, 1, 1},
            .params = params,
            .cancel = &counted[is_long].cancel,
        };
        assert_int_equal(sim_launch(&launch).kind, SIM_FAULT_NONE);
    }
    assert_int_equal(counted[1].pauses - counted[0].pauses, WARPS);
    sim_kernel_free(linked);
    bench_close(&bench);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_and_counts_are_the_same_in_every_code_and_on_any_cores),
        cmocka_unit_test(a_core_that_is_held_up_neither_stops_the_others_nor_changes_a_sum),
        cmocka_unit_test(a_multiply_add_rounds_once_in_every_lane),
        cmocka_unit_test(sliced_work_can_pause_after_each_long_warp)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
