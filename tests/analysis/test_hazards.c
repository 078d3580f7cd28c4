// What each kind of hazard is reported as, and what is rightly left alone.
#include "support/support.h"

typedef struct {
    Text kinds, account;
    int out[512];
} Result;

static Result check(Forms *forms, const char *kernel, int blocks, int cores) {
    Result result = {0};
    uint64_t out = bench_alloc(&forms->optimised, "out", sizeof result.out);
    SimLaunch launch = {.grid = {blocks, 1, 1},
                        .block = {64, 1, 1},
                        .params = &out,
                        .step_budget = 200000,
                        .cores = cores};
    Inspection inspection = forms_inspect(forms, kernel, launch);
    for (int i = 0; i < inspection.findings.count; i++) {
        const Finding *finding = &inspection.findings.items[i];
        Text kind = text_format(
            "%s%s", finding_is_error(finding) ? "" : "warning:", finding_kind_name(finding->kind));
        if (!strstr(result.kinds.s, kind.s))
            text_append(&result.kinds, "%s%s", i ? " " : "", kind.s);
        if (i == 0)
            result.account =
                text_format("%s x%d", finding_account(finding, launch.grid, launch.block).s,
                            (int)finding->count);
    }
    memcpy(result.out, bench_bytes(&forms->optimised, out), sizeof result.out);
    inspection_free(&inspection);
    return result;
}

static void each_kernel_raises_what_it_should(void **forms) {
    const struct {
        const char *kernel;
        int blocks;
        const char *kinds;
    } rows[] = {
        {"lucky_race", 1, "shared-race"},
        {"erased_race", 1, "shared-race"},
        {"same_value", 3, "warning:global-race"},
        {"other_values", 1, "global-race"},
        {"agreeing_update", 1, "global-race"},
        {"lockstep", 1, "warning:shared-race"},
        {"lockstep_update", 1, "shared-race"},
        {"volatile_warps", 1, "shared-race"},
        {"synced_warp", 1, ""},
        {"synced_wrong_warp", 1, "shared-race"},
        {"synced_halves", 1, ""},
        {"synced_wrong_half", 1, "shared-race"},
        {"atomics", 3, ""},
        {"atomic_and_plain", 2, "global-race"},
        {"unset_atomic", 1, "uninitialized-read"},
        {"locked", 2, ""},
        {"last_block_sums", 2, ""},
        {"read_then_written", 1, ""},
        {"read_then_written", 4, "global-race"},
        {"in_place", 8, ""},
        {"own_bytes", 1, ""},
        {"askew", 1, "misaligned"},
        {"past_shared", 1, "out-of-bounds"},
        {"leaves_early", 1, "warning:divergent-barrier"},
        {"never_raised", 1, "deadlock"},
        {"crossed_waits", 1, "deadlock"},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        Result result = check(*forms, rows[i].kernel, rows[i].blocks, 0);
        if (strcmp(result.kinds.s, rows[i].kinds) != 0)
            fail_msg("%s raised '%s': %s", rows[i].kernel, result.kinds.s, result.account.s);
    }
}

static void findings_name_threads_lines_and_elements(void **forms) {
    assert_string_equal(check(*forms, "lucky_race", 1, 0).account.s,
                        "Thread x=31 reads s[32] on line 10 and thread x=32 writes it on line 9, "
                        "with no barrier between them. x64");
    assert_string_equal(check(*forms, "past_shared", 1, 0).account.s +
                            strlen("Thread x=56 writes s[8][0] on line 137"),
                        ", but s has only 64 elements. x8");
}

static void checking_runs_a_kernel_once_in_effect(void **forms) {
    Result result = check(*forms, "in_place", 8, 2);
    for (int i = 0; i < 512; i++)
        assert_int_equal(result.out[i], 1);
}

static void reports_do_not_depend_on_the_cores(void **forms) {
    Result alone = check(*forms, "read_then_written", 7, 1);
    for (int trial = 0; trial < 20; trial++) {
        Result together = check(*forms, "read_then_written", 7, 4);
        assert_string_equal(together.account.s, alone.account.s);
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
