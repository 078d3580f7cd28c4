// What each kind of hazard is reported as, and what is rightly left alone. The kernels are in
// kernels/tests/hazards.cu, and each takes one array of ints.
#include "support/support.h"

enum { BLOCK_THREADS = 64, OUT_COUNT = 512, STEP_BUDGET = 200000, ANY_CORES = 0 };

// A set of kinds of finding has one bit for each kind as an error, and another for it as a warning.
#define AS_ERROR(kind) ((uint64_t)1 << 2 * (kind))
#define AS_WARNING(kind) (AS_ERROR(kind) << 1)

typedef struct {
    uint64_t kinds;
    Text account;   // of the first finding
    uint64_t count; // of the first finding
    int out[OUT_COUNT];
} CheckedRun;

static CheckedRun check(Forms *forms, const char *kernel, int blocks, int cores) {
    CheckedRun run = {0};
    uint64_t out = bench_alloc(&forms->optimised, "out", sizeof run.out);
    SimLaunch launch = {
        .grid = {blocks, 1, 1},
        .block = {BLOCK_THREADS, 1, 1},
        .params = &out,
        .step_budget = STEP_BUDGET,
        .cores = cores,
    };
    Inspection inspection = forms_inspect(forms, kernel, launch);

    const Findings *findings = &inspection.findings;
    for (int i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        run.kinds |= finding->is_warning ? AS_WARNING(finding->kind) : AS_ERROR(finding->kind);
    }
    if (findings->count) {
        run.account = finding_account(&findings->items[0], launch.grid, launch.block);
        run.count = findings->items[0].count;
    }

    memcpy(run.out, bench_bytes(&forms->optimised, out), sizeof run.out);
    inspection_free(&inspection);
    return run;
}

static void each_kernel_raises_what_it_should(void **forms) {
    const struct {
        const char *kernel;
        int blocks;
        uint64_t kinds;
    } rows[] = {
        {"lucky_race", 1, AS_ERROR(FINDING_SHARED_RACE)},
        {"erased_race", 1, AS_ERROR(FINDING_SHARED_RACE)},
        {"same_value", 3, AS_WARNING(FINDING_GLOBAL_RACE)},
        {"other_values", 1, AS_ERROR(FINDING_GLOBAL_RACE)},
        {"agreeing_update", 1, AS_ERROR(FINDING_GLOBAL_RACE)},
        {"lockstep", 1, AS_WARNING(FINDING_SHARED_RACE)},
        {"lockstep_update", 1, AS_ERROR(FINDING_SHARED_RACE)},
        {"volatile_warps", 1, AS_ERROR(FINDING_SHARED_RACE)},
        {"synced_warp", 1, 0},
        {"synced_wrong_warp", 1, AS_ERROR(FINDING_SHARED_RACE)},
        {"synced_halves", 1, 0},
        {"synced_wrong_half", 1, AS_ERROR(FINDING_SHARED_RACE)},
        {"atomics", 3, 0},
        {"atomic_and_plain", 2, AS_ERROR(FINDING_GLOBAL_RACE)},
        {"unset_atomic", 1, AS_ERROR(FINDING_UNINITIALIZED_READ)},
        {"locked", 2, 0},
        {"last_block_sums", 2, 0},
        {"read_then_written", 1, 0},
        {"read_then_written", 4, AS_ERROR(FINDING_GLOBAL_RACE)},
        {"in_place", 8, 0},
        {"own_bytes", 1, 0},
        {"askew", 1, AS_ERROR(FINDING_MISALIGNED)},
        {"past_shared", 1, AS_ERROR(FINDING_OUT_OF_BOUNDS)},
        {"leaves_early", 1, AS_WARNING(FINDING_DIVERGENT_BARRIER)},
        {"never_raised", 1, AS_ERROR(FINDING_DEADLOCK)},
        {"crossed_waits", 1, AS_ERROR(FINDING_DEADLOCK)},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        CheckedRun run = check(*forms, rows[i].kernel, rows[i].blocks, ANY_CORES);
        if (run.kinds != rows[i].kinds)
            fail_msg("%s raised the kinds %#llx: %s", rows[i].kernel, (unsigned long long)run.kinds,
                     run.account.s);
    }
}

static void findings_name_threads_lines_and_elements(void **forms) {
    CheckedRun race = check(*forms, "lucky_race", 1, ANY_CORES);
    assert_string_equal(race.account.s, "Thread x=31 reads s[32] on line 10 and thread x=32 writes "
                                        "it on line 9, with no barrier between them.");
    assert_int_equal(race.count, 64);

    CheckedRun overrun = check(*forms, "past_shared", 1, ANY_CORES);
    assert_string_equal(overrun.account.s + strlen("Thread x=56 writes s[8][0] on line 137"),
                        ", but s has only 64 elements.");
    assert_int_equal(overrun.count, 8);
}

static void checking_runs_a_kernel_once_in_effect(void **forms) {
    CheckedRun run = check(*forms, "in_place", OUT_COUNT / BLOCK_THREADS, 2);
    for (int i = 0; i < OUT_COUNT; i++)
        assert_int_equal(run.out[i], 1);
}

static void reports_do_not_depend_on_the_cores(void **forms) {
    enum { BLOCKS = 7, CORES = 4, ROUNDS = 20 };
    CheckedRun alone = check(*forms, "read_then_written", BLOCKS, 1);
    for (int round = 0; round < ROUNDS; round++) {
        CheckedRun together = check(*forms, "read_then_written", BLOCKS, CORES);
        assert_string_equal(together.account.s, alone.account.s);
        assert_int_equal(together.count, alone.count);
        assert_memory_equal(together.out, alone.out, sizeof alone.out);
    }
}

static int set_up(void **forms) {
    *forms = forms_open("hazards");
    return 0;
}

static int tear_down(void **forms) {
    forms_close(*forms);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kernel_raises_what_it_should),
        cmocka_unit_test(findings_name_threads_lines_and_elements),
        cmocka_unit_test(checking_runs_a_kernel_once_in_effect),
        cmocka_unit_test(reports_do_not_depend_on_the_cores),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
