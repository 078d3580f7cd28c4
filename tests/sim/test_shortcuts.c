// The simulator has four shortcuts: access patterns, invariant operations, dot products and muted
// loads. With them, in every code and on any cores, it must give the results, the counts and the
// findings of its *plain way*. That is the portable code on one core, which runs every operation
// and takes every access lane by lane.
#include "support/support.h"

#include "analysis/counts/request.h"
#include "base/bits.h"
#include "sim/write_log.h"

#include <math.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

enum { SEED_STEP = 7919, MOST_CORES = 4 };

// How a kernel is run.
typedef struct {
    bool is_plain;
    SimCode code;
    int cores;
} Way;

static const Way plain_way = {.is_plain = true, .code = SIM_PORTABLE_CODE, .cores = 1};

static Way quick_way(SimCode code, uint32_t seed) {
    return (Way){.code = code, .cores = 1 + (int)((seed + code) % MOST_CORES)};
}

// Links a kernel. For the plain way, none of its operations is invariant or begins a dot product.
static SimKernel *link_for(const Bench *bench, const char *kernel, Way way) {
    SimKernel *linked = bench_link(bench, kernel, way.code);
    for (int pc = 0; way.is_plain && pc < linked->ops.count; pc++) {
        SimOp *op = &linked->ops.items[pc];
        assert_false(op->starts_dot); // the portable code has none
        op->is_invariant = false;
        op->next = op + 1;
    }
    return linked;
}

// This `access` hook takes an access's pattern away, so that the observers after it and the
// simulator itself go lane by lane. It also keeps the operation's next access from using the
// pattern. An observer that has it, and has no `only_counts`, lets no load be muted either.
static void forget_pattern(void *context, const SimAccess *access) {
    (void)context;
    access->warp->patterns[access->op->pattern].lanes = 0;
    ((SimAccess *)access)->pattern = NULL;
}

static void fill_randomly(float *values, int count, uint32_t *seed) {
    for (int i = 0; i < count; i++)
        values[i] = (float)random_below(seed, 10000) / 9999;
}

// A launch of a kernel of kernels/tests/shortcuts.cu, on square matrices.
typedef struct {
    Dim3 grid, block;
    size_t bytes; // of each matrix
    struct {
        uint64_t out, in, side;
    } params;
} MatrixLaunch;

// Chooses a size and a block at random, and allocates the matrices.
static MatrixLaunch random_launch(Bench *bench, uint32_t seed) {
    int side = 20 + random_below(&seed, 60);
    int width = random_below(&seed, 2) ? 16 : 1 + random_below(&seed, 16);
    int height = 4 + random_below(&seed, 13);
    MatrixLaunch launch = {
        .grid = {DIVIDE_UP(side, width), DIVIDE_UP(side, height), 1},
        .block = {width, height, 1},
        .bytes = (size_t)side * (size_t)side * sizeof(float),
        .params.side = (uint64_t)side,
    };
    launch.params.out = bench_alloc(bench, "out", launch.bytes);
    launch.params.in = bench_alloc(bench, "in", launch.bytes);
    fill_randomly(bench_bytes(bench, launch.params.in), side * side, &seed);
    return launch;
}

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
    (void)context;
    (void)warp;
    (void)op;
    (void)lanes;
}

static void count_plainly(void *context, const SimAccess *access) {
    Result *result = context;
    forget_pattern(context, access);
    for (PtxSpace space = PTX_SPACE_GLOBAL; space <= PTX_SPACE_SHARED; space++) {
        WarpRequest request = request_of(access, space);
        RequestCost cost = space == PTX_SPACE_SHARED ? request_wavefronts(&request, NULL)
                                                     : request_sectors(&request);
        if (request.lanes)
            result->requests++;
        result->pieces += (uint64_t)cost.pieces;
        result->ideal += (uint64_t)cost.ideal;
    }
}

static void add_traffic(Result *result, Traffic traffic) {
    result->requests += traffic.requests;
    result->pieces += traffic.pieces;
    result->ideal += traffic.ideal;
}

// Runs a kernel of shortcuts.cu, and returns what it computed, printed and requested.
static Result run(Bench *bench, const char *kernel, Way way, uint32_t seed) {
    MatrixLaunch matrices = random_launch(bench, seed);
    Result result = {0};
    Counts counts = {0};
    Sample all = sample_choose(matrices.grid, 0);
    Counters counters = {.counts = &counts, .sample = &all};
    const SimObserver plain_counter = {
        .self = &result,
        .block_begin = trace_all,
        .access = count_plainly,
        .operation = ignore_operation,
    };
    SimObserver observer = way.is_plain ? plain_counter : counters_observer(&counters);
    observer.bad_access = sim_drop_bad_access;

    SimKernel *linked = link_for(bench, kernel, way);
    SimOutput output = {0};
    SimLaunch launch = {
        .linked = linked,
        .memory = bench->memory,
        .grid = matrices.grid,
        .block = matrices.block,
        .params = &matrices.params,
        .observer = &observer,
        .cores = way.cores,
        .output = &output,
        .may_defer_writes = !way.is_plain,
    };
    assert_int_equal(sim_launch(&launch).kind, SIM_FAULT_NONE);

    add_traffic(&result, traffic_sum(counts.work.global));
    add_traffic(&result, traffic_sum(counts.work.shared));
    result.memory = XXH3_64bits(bench_bytes(bench, matrices.params.out), matrices.bytes);
    if (output.text.items)
        result.printed = XXH3_64bits(output.text.items, (size_t)output.text.count);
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
        {"tiled", false},    {"overrun", false},   {"float_sums", true},
        {"last_word", true}, {"handed_on", false},
    };
    Bench bench = bench_open_file("shortcuts.ptx");
    for (int i = 0; i < COUNT_OF(kernels); i++)
        for (uint32_t seed = 1; seed <= 12; seed++) {
            Result plain = run(&bench, kernels[i].name, plain_way, seed * SEED_STEP);
            for (SimCode code = SIM_FASTEST_CODE; code <= SIM_PORTABLE_CODE; code++) {
                Result quick =
                    run(&bench, kernels[i].name, quick_way(code, seed), seed * SEED_STEP);
                assert_memory_equal(&quick, &plain, offsetof(Result, is_deferred));
                assert_int_equal(quick.is_deferred, kernels[i].is_deferred);
            }
        }
    bench_close(&bench);
}

// Checks a launch for hazards. `launch` has its shape and arguments. The caller frees the result.
static Inspection check(const Bench *bench, const char *kernel, Way way, SimLaunch launch) {
    enum { STEP_BUDGET = 200000 }; // one kernel waits for ever
    SimObserver forgetful = {.self = &way, .access = forget_pattern};
    SimKernel *linked = link_for(bench, kernel, way);
    launch.linked = linked;
    launch.memory = bench->memory;
    launch.observer = way.is_plain ? &forgetful : NULL;
    launch.cores = way.cores;
    launch.step_budget = STEP_BUDGET;

    InspectJob job = {.launch = launch, .checks = true};
    Inspection inspection;
    Error error;
    assert_fine(inspect(&job, &inspection, &error), error);
    sim_kernel_free(linked);
    return inspection;
}

static void assert_same_location(FindingLocation a, FindingLocation b) {
    assert_int_equal(a.line, b.line);
    assert_int_equal(a.block, b.block);
    assert_int_equal(a.thread, b.thread);
    assert_int_equal(a.access, b.access);
}

static void assert_same_findings(const Findings *quick, const Findings *plain) {
    assert_int_equal(quick->count, plain->count);
    for (int i = 0; i < plain->count; i++) {
        const Finding *a = &quick->items[i];
        const Finding *b = &plain->items[i];
        assert_int_equal(a->kind, b->kind);
        assert_int_equal(a->cause, b->cause);
        assert_int_equal(a->is_warning, b->is_warning);
        assert_int_equal(a->count, b->count);
        assert_int_equal(a->barriers, b->barriers);
        assert_int_equal(a->use_line, b->use_line);
        assert_ptr_equal(a->element.array, b->element.array);
        assert_int_equal(a->element.offset, b->element.offset);
        assert_same_location(a->location, b->location);
        assert_same_location(a->other, b->other);
    }
}

// A kernel to check, and the function that sets up its launch and checks it.
typedef struct Subject {
    Inspection (*check)(const struct Subject *subject, Way way);
    Bench *bench;
    const char *kernel;
    uint32_t seed;
} Subject;

// Asserts that each code finds just what the plain way does. Returns a bit for each kind found.
static unsigned compare_findings(const Subject *subject) {
    Inspection plain = subject->check(subject, plain_way);
    for (SimCode code = SIM_FASTEST_CODE; code <= SIM_PORTABLE_CODE; code++) {
        Inspection quick = subject->check(subject, quick_way(code, subject->seed));
        assert_same_findings(&quick.findings, &plain.findings);
        inspection_free(&quick);
    }

    unsigned kinds = 0;
    for (int i = 0; i < plain.findings.count; i++)
        kinds |= 1U << plain.findings.items[i].kind;
    inspection_free(&plain);
    return kinds;
}

// Checks a kernel whose only argument is a zeroed array, in a few blocks of two warps.
static Inspection check_with_array(const Subject *subject, Way way) {
    enum { BLOCKS = 3, THREADS = 2 * WARP_SIZE, WORDS = 256 };
    uint64_t out = bench_alloc(subject->bench, "out", sizeof(int[WORDS]));
    SimLaunch launch = {.grid = {BLOCKS, 1, 1}, .block = {THREADS, 1, 1}, .params = &out};
    return check(subject->bench, subject->kernel, way, launch);
}

TEST(each_kind_of_hazard_is_found_as_the_plain_way_finds_it) {
    Bench bench = bench_open_file("hazards.ptx");
    unsigned kinds = 0;
    for (int i = 0; i < bench.ptx->functions.count; i++) {
        const PtxFunction *function = &bench.ptx->functions.items[i];
        Subject subject = {
            .check = check_with_array,
            .bench = &bench,
            .kernel = function->name,
            .seed = (uint32_t)i,
        };
        if (function->is_kernel)
            kinds |= compare_findings(&subject);
    }
    bench_close(&bench);

    const FindingKind wanted[] = {FINDING_SHARED_RACE,        FINDING_GLOBAL_RACE,
                                  FINDING_OUT_OF_BOUNDS,      FINDING_MISALIGNED,
                                  FINDING_UNINITIALIZED_READ, FINDING_DEADLOCK};
    for (int i = 0; i < COUNT_OF(wanted); i++)
        assert_true(kinds >> wanted[i] & 1);
}

static Inspection check_matrices(const Subject *subject, Way way, const MatrixLaunch *matrices) {
    SimLaunch launch = {
        .grid = matrices->grid,
        .block = matrices->block,
        .params = &matrices->params,
    };
    return check(subject->bench, subject->kernel, way, launch);
}

static Inspection check_as_it_is(const Subject *subject, Way way) {
    MatrixLaunch matrices = random_launch(subject->bench, subject->seed * SEED_STEP);
    return check_matrices(subject, way, &matrices);
}

// The kernel's output is its input too, so its blocks race.
static Inspection check_in_place(const Subject *subject, Way way) {
    MatrixLaunch matrices = random_launch(subject->bench, subject->seed * SEED_STEP);
    matrices.params.out = matrices.params.in;
    return check_matrices(subject, way, &matrices);
}

// Only the input's first floats have been set: the 13 rows of a tile that `tiled` multiplies by.
// Blocks further down the grid go past them.
static Inspection check_partly_set(const Subject *subject, Way way) {
    enum { SET_BYTES = sizeof(float[13][16]) };
    MatrixLaunch matrices = random_launch(subject->bench, subject->seed * SEED_STEP);
    uint64_t *bits = memory_alloc(bits_words(matrices.bytes), sizeof *bits);
    bits_fill(bits, 0, SET_BYTES, true);
    sim_memory_edit(subject->bench->memory, matrices.params.in)->set =
        (SimSetBytes){.bits = bits, .leading = SET_BYTES, .has_any = true};
    return check_matrices(subject, way, &matrices);
}

// These hazards come only after the same operations have made good accesses. By then they have
// patterns, and may have been muted or be running as dot products.
TEST(a_hazard_is_found_after_the_shortcuts_have_begun) {
    const struct {
        const char *kernel;
        Inspection (*check)(const Subject *subject, Way way);
        FindingKind kind;
    } cases[] = {
        {"overrun", check_as_it_is, FINDING_OUT_OF_BOUNDS},
        {"overrun", check_in_place, FINDING_GLOBAL_RACE},
        {"overrun", check_partly_set, FINDING_UNINITIALIZED_READ},
        {"tiled", check_in_place, FINDING_GLOBAL_RACE},
        {"tiled", check_partly_set, FINDING_UNINITIALIZED_READ},
        {"last_word", check_as_it_is, FINDING_GLOBAL_RACE},
    };
    Bench bench = bench_open_file("shortcuts.ptx");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Subject subject = {.check = cases[i].check, .bench = &bench, .kernel = cases[i].kernel};
        unsigned kinds = 0;
        for (subject.seed = 1; subject.seed <= 4; subject.seed++)
            kinds |= compare_findings(&subject);
        if (!(kinds >> cases[i].kind & 1))
            fail_msg("%s has no %s", cases[i].kernel, finding_kind_name(cases[i].kind));
    }
    bench_close(&bench);
}

// In each of 16 iterations, a thread stores to its own word of shared memory, and after a barrier
// takes a dot product of the first words. A second barrier should follow, but from the tenth
// iteration on it is skipped.
static const char late_race_ptx[] =
    ".version 8.0\n.target sm_75\n.address_size 64\n.file 1 \"late_race.cu\"\n"
    ".shared .align 4 .b8 s[256];\n"
    ".entry late_race(.param .u64 out) {\n"
    ".reg .pred %p; .reg .b32 %i, %t, %all, %own; .reg .b64 %out; .reg .f32 %sum, %f<5>;\n"
    ".loc 1 1 0\n"
    "mov.u32 %t, %tid.x; mov.u32 %all, s; mad.lo.u32 %own, %t, 4, %all;\n"
    "mov.u32 %i, 0; mov.f32 %sum, 0f3F800000;\n"
    "again:\n.loc 1 2 0\n"
    "st.shared.f32 [%own], %sum; bar.sync 0;\n"
    ".loc 1 3 0\n"
    "ld.shared.f32 %f0, [%all]; ld.shared.f32 %f1, [%all+4]; fma.rn.f32 %f4, %f0, %f1, %sum;\n"
    "ld.shared.f32 %f2, [%all+8]; ld.shared.f32 %f3, [%all+12]; fma.rn.f32 %sum, %f2, %f3, %f4;\n"
    ".loc 1 4 0\n"
    "add.u32 %i, %i, 1; setp.ge.u32 %p, %i, 10; @%p bra skipped; bar.sync 0;\n"
    "skipped: setp.lt.u32 %p, %i, 16; @%p bra again; ret; }\n";

TEST(a_race_in_shared_memory_is_found_after_many_good_iterations) {
    Bench bench = bench_open(late_race_ptx);
    Subject subject = {.check = check_with_array, .bench = &bench, .kernel = "late_race"};
    assert_int_equal(compare_findings(&subject), 1U << FINDING_SHARED_RACE);
    bench_close(&bench);
}

enum { SIDE = 64, BLOCK_SIDE = 8, LAST_BLOCK = SIDE * SIDE / (BLOCK_SIDE * BLOCK_SIDE) - 1 };

// The first block waits until the last has begun, or gives up after this many seconds.
enum { PATIENCE = 20 };

typedef struct {
    sem_t last_has_begun;
    bool was_overtaken;
} Delay;

static void hold_first_block(void *context, const SimBlock *block) {
    Delay *delay = context;
    struct timespec limit = {.tv_sec = time(NULL) + PATIENCE};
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
    uint32_t seed = SEED_STEP;
    fill_randomly(bench_bytes(&bench, params[1]), SIDE * SIDE, &seed);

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

// Each thread has three floats. It replaces the first with their multiply-add, `times` times over.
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

// Each case gives another result if it is rounded to a double first, and then to a float.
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
            SimLaunch launch = {
                .linked = linked,
                .memory = bench.memory,
                .grid = {1, 1, 1},
                .block = {WARP_SIZE, 1, 1},
                .params = params,
            };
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
        cmocka_unit_test(each_kind_of_hazard_is_found_as_the_plain_way_finds_it),
        cmocka_unit_test(a_hazard_is_found_after_the_shortcuts_have_begun),
        cmocka_unit_test(a_race_in_shared_memory_is_found_after_many_good_iterations),
        cmocka_unit_test(a_core_that_is_held_up_neither_stops_the_others_nor_changes_a_sum),
        cmocka_unit_test(a_multiply_add_rounds_once_in_every_lane),
        cmocka_unit_test(sliced_work_can_pause_after_each_long_warp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
