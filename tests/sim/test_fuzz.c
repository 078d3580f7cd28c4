// Damaged PTX is refused with a reason, or runs to an end or a fault. It never crashes or hangs.
// FUZZ_ROUNDS and FUZZ_SEED ask for a longer run, which is best made under the sanitizers.
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

#define SEPARATORS " \t\n,;.[](){}"

#define DIGITS "0123456789"

enum {
    ROUNDS = 1500,
    LONGEST_PIECE = 120, // that one change puts in
    MOST_CHANGES = 3,    // in one round
    TRUNCATION_ODDS = 50,
    KERNELS_A_ROUND = 4, // that are run, on average
    FEWEST_OF_AN_OUTCOME = 50,
};

typedef enum { REFUSED, UNLINKED, FAULTED, ENDED, OUTCOMES } Outcome;

// A change replaces one piece of the text, by another piece of it or by an odd one.
typedef enum { PIECE_LINE, PIECE_END_OF_WORD, PIECE_WORD, PIECE_NUMBER } PieceKind;

// Numbers are changed most often, since that leaves most lines well formed.
static const struct {
    PieceKind piece;
    bool is_odd;
} changes[] = {
    {PIECE_LINE, false}, {PIECE_END_OF_WORD, true}, {PIECE_WORD, false},   {PIECE_WORD, true},
    {PIECE_WORD, false}, {PIECE_NUMBER, true},      {PIECE_NUMBER, false}, {PIECE_NUMBER, true},
};

static const char *const files[] = {"flow.ptx",         "hazards.ptx",  "queens.ptx",
                                    "zoom.ptx",         "language.ptx", "queens.debug.ptx",
                                    "reduce.debug.ptx", "reduce.ptx"};

// The first ODD_NUMBERS of these may stand for a number.
enum { ODD_NUMBERS = 8 };
// clang-format off
static const char *const oddities[] = {
    "", "0", "-1", "2147483647", "2147483648", "4294967295", "18446744073709551615",
    "99999999999999999999999",
    "0f7FC00000", "{", "}", "(", ")", "[", "]", "\"", "/*", "%", "<", "@", ":", "|", "+", "=",
    "\xff", "v4", "b128", "pred",
};
// clang-format on

// Returns the characters that end a piece.
static const char *ends_of(PieceKind piece) {
    return piece == PIECE_LINE ? "\n" : SEPARATORS;
}

// Returns the start of the first piece of a kind after `at`.
static char *next_piece(char *at, PieceKind piece) {
    if (piece == PIECE_END_OF_WORD)
        return at;
    if (piece == PIECE_NUMBER)
        return at + strcspn(at, DIGITS);
    at += strcspn(at, ends_of(piece));
    return at + strspn(at, ends_of(piece));
}

// Makes one random change, which leaves the text at most LONGEST_PIECE longer.
static void damage(char *text, uint32_t *seed) {
    int length = (int)strlen(text);
    char *target = text + random_below(seed, length);
    char *source = text + random_below(seed, length);
    int choice = random_below(seed, COUNT_OF(changes));
    PieceKind piece = changes[choice].piece;
    target = next_piece(target, piece);
    source = next_piece(source, piece);

    Text replacement;
    if (changes[choice].is_odd) {
        int count = piece == PIECE_NUMBER ? ODD_NUMBERS : COUNT_OF(oddities);
        replacement = text_format("%s", oddities[random_below(seed, count)]);
    } else {
        int source_length = (int)strcspn(source, ends_of(piece));
        replacement = text_format("%.*s", MIN(source_length, LONGEST_PIECE), source);
    }

    const char *rest = target + strcspn(target, ends_of(piece));
    char *moved_rest = target + strlen(replacement.s);
    memmove(moved_rest, rest, strlen(rest) + 1);
    memcpy(target, replacement.s, (size_t)(moved_rest - target));

    // Now and then, the text also ends one character after the change.
    if (random_below(seed, TRUNCATION_ODDS) == 0 && moved_rest[0])
        moved_rest[1] = '\0';
}

// Links a kernel and runs a short way, with every parameter pointing to one buffer.
static Outcome run(Bench *bench, const char *kernel) {
    Error error;
    SimKernel *linked = sim_link(&bench->module, kernel, SIM_FASTEST_CODE, &error);
    if (!linked) {
        assert_true(*error.message);
        return UNLINKED;
    }

    size_t param_count = linked->param_bytes / sizeof(uint64_t) + 1;
    uint64_t *params = memory_alloc(param_count, sizeof *params);
    uint64_t buffer = bench_alloc(bench, "buffer", 4096);
    for (size_t i = 0; i < param_count; i++)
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

// Loads a text, runs some of its kernels, and counts what came of each.
static void try_text(const char *text, uint32_t *seed, int outcomes[OUTCOMES]) {
    Error error;
    Bench bench = {.ptx = ptx_parse(text, &error), .memory = sim_memory_open(1 << 26)};
    if (!bench.ptx || !sim_module_load(&bench.module, bench.ptx, bench.memory, &error)) {
        assert_true(*error.message);
        outcomes[REFUSED]++;
        bench_close(&bench);
        return;
    }

    for (int i = 0; i < bench.ptx->functions.count; i++) {
        const PtxFunction *function = &bench.ptx->functions.items[i];
        if (function->is_kernel && random_below(seed, bench.ptx->functions.count) < KERNELS_A_ROUND)
            outcomes[run(&bench, function->name)]++;
    }
    bench_close(&bench);
}

static void fuzz_file(const char *name, long rounds, uint32_t *seed, int outcomes[OUTCOMES]) {
    char *whole = read_whole(TESTS_BUILD, name);
    char *text = memory_alloc(strlen(whole) + MOST_CHANGES * LONGEST_PIECE + 1, 1);
    for (long round = 0; round < rounds; round++) {
        memcpy(text, whole, strlen(whole) + 1);
        int count = 1 + random_below(seed, MOST_CHANGES);
        for (int i = 0; i < count && *text; i++)
            damage(text, seed);
        try_text(text, seed, outcomes);
    }
    free(text);
    free(whole);
}

static long from_environment(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

TEST(damaged_ptx_never_crashes) {
    uint32_t seed = (uint32_t)from_environment("FUZZ_SEED", 1);
    long rounds = from_environment("FUZZ_ROUNDS", ROUNDS) / COUNT_OF(files);
    int outcomes[OUTCOMES] = {0};
    for (int i = 0; i < COUNT_OF(files); i++)
        fuzz_file(files[i], rounds, &seed, outcomes);

    assert_true(outcomes[REFUSED] > FEWEST_OF_AN_OUTCOME);
    assert_true(outcomes[FAULTED] > FEWEST_OF_AN_OUTCOME);
    assert_true(outcomes[ENDED] > FEWEST_OF_AN_OUTCOME);
}

// Names such as `%$0` stand for arguments only within an expansion, and their numbers have no sign.
TEST(a_negative_argument_number_is_refused) {
    Error error;
    assert_null(ptx_parse(".entry k() { .reg .b32 r; mov.b32 r, %$-1; }", &error));
    assert_int_equal(error.code, ERROR_BAD_PTX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_ptx_never_crashes),
        cmocka_unit_test(a_negative_argument_number_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
