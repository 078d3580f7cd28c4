// The simulator's control flow and faults. Most kernels are those of kernels/tests/flow.cu, and
// their tests run twice: cmocka's state names the PTX of the optimised form, and then of the -G
// form.
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

enum { WORDS = 256 };

typedef struct {
    SimFault fault;
    Error error;
    int line; // the fault's, in the source
    int out[WORDS];
} Outcome;

// Runs a kernel whose only argument is an array of zeros. `launch` has the shape and any limits.
static Outcome run(const char *form, const char *kernel, SimLaunch launch) {
    Bench bench = bench_open_file(form);
    uint64_t out = bench_alloc(&bench, "out", sizeof(int[WORDS]));
    SimKernel *linked = bench_link(&bench, kernel, SIM_FASTEST_CODE);
    launch.linked = linked;
    launch.memory = bench.memory;
    launch.params = &out;
    Outcome outcome = {.fault = sim_launch(&launch)};
    if (outcome.fault.kind)
        sim_fault_error(&outcome.fault, linked, &outcome.error);
    outcome.line = outcome.fault.op ? outcome.fault.op->place.line : 0;
    memcpy(outcome.out, bench_bytes(&bench, out), sizeof outcome.out);
    sim_kernel_free(linked);
    bench_close(&bench);
    return outcome;
}

static SimLaunch shape(int blocks, int threads) {
    return (SimLaunch){.grid = {blocks, 1, 1}, .block = {threads, 1, 1}};
}

// Runs a kernel that must not fault.
static Outcome run_well(void **form, const char *kernel, SimLaunch launch) {
    Outcome outcome = run(*form, kernel, launch);
    assert_fine(!outcome.fault.kind, outcome.error);
    return outcome;
}

static void exited_threads_count_as_arrived(void **form) {
    Outcome outcome = run_well(form, "return_before_barrier", shape(1, 64));
    for (int i = 0; i < 64; i++) {
        bool has_exited = i % 3 == 0;
        int expected = i < 32 ? 61 : 1;
        assert_int_equal(outcome.out[i], has_exited ? 0 : expected);
    }
}

static void lanes_join_again_after_a_loop(void **form) {
    Outcome outcome = run_well(form, "rejoin", shape(1, 32));
    assert_int_equal(outcome.out[0], 0);
    assert_int_equal(outcome.out[5], 8);
    assert_int_equal(outcome.out[26], 111);
    for (int i = 0; i < 32; i++)
        assert_int_equal(outcome.out[32 + i], -1);
}

static void a_spin_lock_lets_every_thread_through(void **form) {
    assert_int_equal(run_well(form, "spin_lock", shape(3, 70)).out[1], 210);
}

static void waiting_yields_to_later_lanes_warps_and_blocks(void **form) {
    Outcome outcome = run_well(form, "wait_for_later", shape(3, 40));
    for (int i = 0; i < 120; i++)
        assert_int_equal(outcome.out[i], 120 - i);
}

static void calls_return_to_their_own_callers(void **form) {
    Outcome outcome = run_well(form, "calls", shape(1, 32));
    for (int i = 0; i < 32; i++) {
        int asked = i < 16 ? i : i + 1;
        int if_odd = asked % 4 == 1 ? 11 : i;
        int picked = asked % 2 == 0 ? -asked : if_odd;
        assert_int_equal(outcome.out[i], i < 16 ? picked : 2 * picked);
    }
}

static void shuffles_stay_within_a_warp(void **form) {
    Outcome outcome = run_well(form, "shuffles", shape(1, 64));
    assert_int_equal(outcome.out[7], 496);
    assert_int_equal(outcome.out[63], 1520);
}

static void dynamic_shared_memory_has_the_launchs_size(void **form) {
    SimLaunch launch = shape(1, 50);
    launch.dynamic_shared_bytes = 200;
    assert_int_equal(run_well(form, "dynamic_shared", launch).out[3], 46);
    launch.dynamic_shared_bytes = 199;
    Outcome outcome = run(*form, "dynamic_shared", launch);
    assert_int_equal(outcome.fault.kind, SIM_FAULT_OUT_OF_BOUNDS);
    assert_int_equal(outcome.fault.thread, 49);
}

// Returns the number of the line of flow.cu that has the comment `// FAULT`.
static int marked_line(void) {
    char *source = read_whole(TESTS_SOURCE, "../kernels/tests/flow.cu");
    const char *mark = strstr(source, "// FAULT");
    int line = 1;
    for (const char *c = source; c < mark; c++)
        if (*c == '\n')
            line++;
    free(source);
    return line;
}

static void the_first_fault_is_the_same_on_any_number_of_cores(void **form) {
    int line = marked_line();
    run_well(form, "past_the_end", shape(8, 32));
    for (int cores = 1; cores <= 8; cores *= 2) {
        SimLaunch launch = shape(500, 10);
        launch.cores = cores;
        Outcome outcome = run(*form, "past_the_end", launch);
        assert_int_equal(outcome.fault.kind, SIM_FAULT_OUT_OF_BOUNDS);
        assert_int_equal(outcome.fault.block * 10 + outcome.fault.thread, WORDS);
        assert_int_equal(outcome.fault.offset, 4 * WORDS);
        assert_int_equal(outcome.line, line);
    }
}

static void faults_are_values(void **form) {
    assert_int_equal(run(*form, "misaligned", shape(1, 2)).fault.kind, SIM_FAULT_MISALIGNED);
    assert_int_equal(run(*form, "crossed_waits", shape(1, 32)).fault.kind, SIM_FAULT_DEADLOCK);
    assert_int_equal(run(*form, "shuffles", shape(1, 1025)).fault.kind, SIM_FAULT_INVALID_LAUNCH);
    assert_int_equal(run(*form, "shuffles", shape(0, 32)).fault.kind, SIM_FAULT_INVALID_LAUNCH);

    SimLaunch launch = shape(2, 32);
    launch.step_budget = 100000;
    assert_int_equal(run(*form, "endless", launch).fault.kind, SIM_FAULT_DEADLOCK);

    Cancel cancel = {.is_requested = true};
    launch = shape(2, 32);
    launch.cancel = &cancel;
    assert_int_equal(run(*form, "endless", launch).error.code, ERROR_CANCELLED);
}

// Runs some PTX in one thread, which has the registers %r0, %r1 and %p.
static SimFaultKind fault_of(const char *code) {
    Bench bench =
        bench_open(text_format(".entry k() { .reg .b32 %%r<2>; .reg .pred %%p; %s }", code).s);
    SimKernel *linked = bench_link(&bench, "k", SIM_FASTEST_CODE);
    SimLaunch launch = shape(1, 1);
    launch.linked = linked;
    launch.memory = bench.memory;
    SimFaultKind kind = sim_launch(&launch).kind;
    sim_kernel_free(linked);
    bench_close(&bench);
    return kind;
}

TEST(what_is_not_understood_faults_only_when_reached) {
    assert_int_equal(fault_of("add.s32 %r0, %r1, 1;"), SIM_FAULT_NONE);
    assert_int_equal(fault_of("invented.s32 %r0, %r1;"), SIM_FAULT_UNSUPPORTED);
    assert_int_equal(fault_of("add.invented.s32 %r0, %r1, 1;"), SIM_FAULT_UNSUPPORTED);
    assert_int_equal(fault_of("add.s64 %r0, %r1, 1;"), SIM_FAULT_UNSUPPORTED);
    assert_int_equal(fault_of("add.s32 %r0, %r1;"), SIM_FAULT_UNSUPPORTED);
    assert_int_equal(fault_of("@%p invented.s32 %r0, %r1;"), SIM_FAULT_NONE);
    assert_int_equal(fault_of("ld.global.u32 %r0, [4096];"), SIM_FAULT_OUT_OF_BOUNDS);
    assert_int_equal(fault_of("trap;"), SIM_FAULT_TRAP);
}

TEST(bad_ptx_is_an_error_with_its_line) {
    const char *const texts[] = {"\n\n.entry k() { bra nowhere; }",
                                 "\n\n.entry k() { mov.b32 x, 1; }",
                                 "\n\n.entry k() {",
                                 "\n\n.entry k() { .reg .b32 %r<9999999>; }",
                                 "\n\n.global .b8 x[65536][65536];",
                                 "\n\nnonsense"};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        Error error;
        assert_null(ptx_parse(texts[i], &error));
        assert_int_equal(error.code, ERROR_BAD_PTX);
        assert_non_null(strstr(error.message, "line 3"));
    }
}

TEST(memory_has_a_limit_and_gaps) {
    Error error;
    SimMemory *memory = sim_memory_open(1000);
    uint64_t first = sim_memory_alloc(memory, 600, "first", &error);
    assert_int_equal(first % 256, 0);
    assert_int_equal(sim_memory_alloc(memory, 401, "second", &error), 0);
    assert_int_equal(error.code, ERROR_NO_MEMORY);
    assert_int_not_equal(sim_memory_alloc(memory, 400, "second", &error), 0);
    assert_non_null(sim_memory_bytes(memory, first + 596, 4));
    assert_null(sim_memory_bytes(memory, first + 597, 4));
    assert_null(sim_memory_bytes(memory, first - 1, 1));
    sim_memory_free(memory, first);
    assert_null(sim_memory_bytes(memory, first, 1));
    sim_memory_close(memory);
}

#define IN_BOTH_FORMS(test)                                                                        \
    cmocka_unit_test_prestate(test, "flow.ptx"), cmocka_unit_test_prestate(test, "flow.debug.ptx")

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_BOTH_FORMS(exited_threads_count_as_arrived),
        IN_BOTH_FORMS(lanes_join_again_after_a_loop),
        IN_BOTH_FORMS(a_spin_lock_lets_every_thread_through),
        IN_BOTH_FORMS(waiting_yields_to_later_lanes_warps_and_blocks),
        IN_BOTH_FORMS(calls_return_to_their_own_callers),
        IN_BOTH_FORMS(shuffles_stay_within_a_warp),
        IN_BOTH_FORMS(dynamic_shared_memory_has_the_launchs_size),
        IN_BOTH_FORMS(the_first_fault_is_the_same_on_any_number_of_cores),
        IN_BOTH_FORMS(faults_are_values),
        cmocka_unit_test(what_is_not_understood_faults_only_when_reached),
        cmocka_unit_test(bad_ptx_is_an_error_with_its_line),
        cmocka_unit_test(memory_has_a_limit_and_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
