// Damaged PTX is refused with a reason, or runs to an end or a fault. It never crashes or hangs.
// FUZZ_ROUNDS and FUZZ_SEED ask for a longer run, which is best made under the sanitizers.
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

#define SEPARATORS " \t\n,;.[](){}"

enum { ROUNDS = 1500, MOST_PIECE = 120, MOST_CHANGES = 3 };
typedef enum { REFUSED, UNLINKED, FAULTED, ENDED, OUTCOMES } Outcome;

static const char *const files[] = {"flow.ptx",         "hazards.ptx",  "queens.ptx",
                                    "zoom.ptx",         "language.ptx", "queens.debug.ptx",
                                    "reduce.debug.ptx", "reduce.ptx"};
static const char *const oddities[] = {"",
                                       "0",
                                       "-1",
                                       "2147483647",
                                       "2147483648",
                                       "4294967295",
                                       "18446744073709551615",
                                       "99999999999999999999999",
                                       "0f7FC00000",
                                       "{",
                                       "}",
                                       "(",
                                       ")",
                                       "[",
                                       "]",
                                       "\"",
                                       "/*",
                                       "%",
                                       "<",
                                       "@",
                                       ":",
                                       "|",
                                       "+",
                                       "=",
                                       "\xff",
                                       "v4",
                                       "b128",
                                       "pred"};

// Each change leaves the text at most MOST_PIECE longer.
static void change(char *text, uint32_t *seed) {
    int length = (int)strlen(text);
    char *at = text + random_below(seed, length);
    char piece[MOST_PIECE + 1];
    const char *from = text + random_below(seed, length);
    int kind = random_below(seed, 8);
    const char *ends = kind == 0 ? "\n" : SEPARATORS;
    if (kind > 4) { // a number, which leaves most lines well formed
        at += strcspn(at, "0123456789");
        from += strcspn(from, "0123456789");
    } else if (kind != 1) {
        at += strcspn(at, ends);
        at += strspn(at, ends);
        from += strcspn(from, ends);
        from += strspn(from, ends);
    }
    if (kind % 2)
        from = oddities[random_below(seed, kind > 4 ? 8 : COUNT_OF(oddities))];
    size_t gone = strcspn(at, ends);
    size_t come = kind % 2 ? strlen(from) : strcspn(from, ends);
    come = MIN(come, MOST_PIECE);
    snprintf(piece, sizeof piece, "%s", from);
    memmove(at + come, at + gone, strlen(at + gone) + 1);
    memcpy(at, piece, come);
    if (random_below(seed, 50) == 0)
        at[come + (at[come] != '\0')] = '\0';
}

static Outcome run(Bench *bench, const char *kernel) {
    Error error;
    SimKernel *linked = sim_link(&bench->module, kernel, SIM_FASTEST_CODE, &error);
    if (!linked) {
        assert_true(*error.message);
        return UNLINKED;
    }
    uint64_t *params = memory_alloc(linked->param_bytes / 8 + 1, 8);
    uint64_t buffer = bench_alloc(bench, "buffer", 4096);
    for (uint32_t i = 0; i <= linked->param_bytes / 8; i++)
        params[i] = buffer;
    SimOutput output = {0};
    SimLaunch launch = {
        .linked = linked,
        .memory = bench->memory,
        .grid = {1, 1, 1},
        .block = {40, 1, 1},
        .params = params,
        .dynamic_shared_bytes = 1024,
        .step_budget = 2000,
        .output = &output,
    };
    SimFault fault = sim_launch(&launch);
    free(output.text.items);
    free(output.errors.items);
    free(params);
    sim_kernel_free(linked);
    return fault.kind ? FAULTED : ENDED;
}

static void try_text(const char *text, uint32_t *seed, int *outcomes) {
    Error error;
    Bench bench = {.ptx = ptx_parse(text, &error), .memory = sim_memory_open(1 << 26)};
    bool is_loaded = bench.ptx && sim_module_load(&bench.module, bench.ptx, bench.memory, &error);
    assert_true(is_loaded || *error.message);
    outcomes[REFUSED] += !is_loaded;
    for (int i = 0; is_loaded && i < bench.ptx->functions.count; i++)
        if (bench.ptx->functions.items[i].is_kernel &&
            random_below(seed, bench.ptx->functions.count) < 4)
            outcomes[run(&bench, bench.ptx->functions.items[i].name)]++;
    bench_close(&bench);
}

static long from_environment(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

TEST(damaged_ptx_never_crashes) {
    uint32_t seed = (uint32_t)from_environment("FUZZ_SEED", 1);
    int outcomes[OUTCOMES] = {0};
    for (int i = 0; i < COUNT_OF(files); i++) {
        char *whole = read_whole(TESTS_BUILD, files[i]);
        char *text = memory_alloc(strlen(whole) + MOST_CHANGES * MOST_PIECE + 1, 1);
        for (long round = from_environment("FUZZ_ROUNDS", ROUNDS) / COUNT_OF(files); round > 0;
             round--) {
            memcpy(text, whole, strlen(whole) + 1);
            for (int changes = random_below(&seed, MOST_CHANGES); changes >= 0 && *text; changes--)
                change(text, &seed);
            try_text(text, &seed, outcomes);
        }
        free(text);
        free(whole);
    }
    assert_true(outcomes[REFUSED] > 50 && outcomes[FAULTED] > 50 && outcomes[ENDED] > 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_ptx_never_crashes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
