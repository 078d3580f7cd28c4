// Runs each instruction on edge cases and random bits, and compares a digest of the results with
// one recorded on a real GPU. `test_instructions --record TABLE` prints it anew, on a GPU.
#include "support/support.h"

#include "device/driver.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The first half of the threads get every pair of edge cases, and the second half random bits.
enum { EDGES = 32, THREADS = 2 * EDGES * EDGES, BLOCK = 128 };
enum { RANDOM = -1 }; // in place of an edge case's index

// Each thread has four words: its result, and then its inputs a, b and c.
enum { THREAD_WORDS = 4 };
#define ALL_BYTES (sizeof(uint64_t) * THREADS * THREAD_WORDS)

// A row of sim/instructions.tsv. `kinds` has a letter for the result and for each of a, b and c:
//   h, r, l  integers of 16, 32 and 64 bits    f, d  a float and a double
//   p        a predicate                       e, E  one half and two
//   n        a small count                     b, B  one bfloat16 and two
//   z, Z     divisors of 32 and 64 bits,       g     a float that is an edge, or else under 16
//            which are not 0 in any width      G     a float that is always under 16
typedef struct {
    char kinds[8], code[200];
    uint32_t digest;
    char *samples; // in approximations.tsv, in place of the digest
} Row;

static uint64_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// These return an edge case. Each value is followed by its negative, or by its complement.
static uint64_t float_edge(int index, bool is_double) {
    static const double edges[EDGES / 2] = {0,   1,   0.5,    1.5,  2.5,    0.1,      1e-40, 255.5,
                                            3e9, 5e9, 0x1p31, 1e19, 0x1p63, INFINITY, NAN,   1e38};
    double value = index % 2 ? -edges[index / 2] : edges[index / 2];
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return is_double ? bits : float_bits((float)value);
}

static uint64_t integer_edge(int index) {
    static const uint64_t edges[EDGES / 2] = {
        0,        1,         2,          7,          31,
        32,       33,        64,         255,        0x7fff,
        0x8000,   0x1000001, 0x7fffffff, 0x80000000, 0x123456789abcdef,
        INT64_MAX};
    return index % 2 ? ~edges[index / 2] : edges[index / 2];
}

// These two have another edge case in their upper 16 bits.
static uint64_t half_edge(int index) {
    static const uint16_t edges[EDGES / 2] = {0,      1,      0x3ff,  0x400,  0x1400, 0x2e66,
                                              0x3800, 0x3c00, 0x3c01, 0x3e00, 0x4100, 0x5bfc,
                                              0x6800, 0x7bff, 0x7c00, 0x7e00};
    uint64_t sign = index % 2 ? 0x8000 : 0;
    return edges[index / 2] | sign | (uint64_t)edges[index % COUNT_OF(edges)] << 16;
}

static uint64_t bfloat_edge(int index) {
    return float_edge(index, false) >> 16 | (float_edge(index * 5 % EDGES, false) & 0xffff0000);
}

static uint64_t random_bits(uint32_t *seed) {
    uint64_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits = bits << 16 | (uint64_t)random_below(seed, 1 << 16);
    return bits;
}

// Scrambles some bits into a float between -16 and 16.
static uint64_t small_float(uint64_t bits) {
    return float_bits((float)(int32_t)(bits * 2654435761U) * 0x1p-27F);
}

// Returns an input of a kind: the edge case with that index, or one that is RANDOM.
static uint64_t input(char kind, int index, uint32_t *seed) {
    bool is_random = index == RANDOM;
    uint64_t bits = is_random ? random_bits(seed) : integer_edge(index);
    switch (kind) {
    case 'e':
    case 'E': return is_random ? bits : half_edge(index);
    case 'b':
    case 'B': return is_random ? bits : bfloat_edge(index);
    case 'f':
    case 'd': return is_random ? bits : float_edge(index, kind == 'd');
    case 'g': return is_random ? small_float(bits) : float_edge(index, false);
    case 'G': return small_float(bits);
    case 'n': return bits % 71;
    case 'z':
    case 'Z': return bits & 0xffff ? bits : bits + 3;
    default: return bits;
    }
}

// Returns all threads' words, with their inputs filled in. The caller frees them.
static uint64_t *make_inputs(const Row *row) {
    uint64_t *words = memory_alloc(1, ALL_BYTES);
    uint32_t seed = 1;
    for (int i = 0; i < THREADS; i++) {
        const int edges[] = {i % EDGES, i / EDGES, (i + 7 * (i / EDGES)) % EDGES};
        for (int j = 1; j <= COUNT_OF(edges) && row->kinds[j]; j++) {
            int index = i < THREADS / 2 ? edges[j - 1] : RANDOM;
            words[THREAD_WORDS * i + j] = input(row->kinds[j], index, &seed);
        }
    }
    return words;
}

static const char *type_of(char kind) {
    if (strchr("heb", kind))
        return "b16";
    return strchr("ldZ", kind) ? "b64" : "b32";
}

// Returns a kernel in which each thread loads its words into d, a, b and c, runs the row's code,
// and stores d. The caller frees the text.
static char *make_ptx(const Row *row) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs(".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry k(.param .u64 words) {\n"
          ".reg .b32 %i, %j, %t; .reg .b64 %at; .reg .pred %q; ld.param.u64 %at, [words];\n"
          "mov.u32 %i, %ctaid.x; mov.u32 %j, %tid.x; mad.lo.s32 %i, %i, 128, %j;\n"
          "mad.wide.u32 %at, %i, 32, %at;\n",
          out);
    for (int i = 0; row->kinds[i]; i++) {
        char kind = row->kinds[i];
        char name = "dabc"[i];
        if (kind == 'p')
            fprintf(out, ".reg .pred %c; ld.global.b32 %%t, [%%at+%d]; setp.lt.s32 %c, %%t, 0;\n",
                    name, 8 * i, name);
        else
            fprintf(out, ".reg .%s %c; ld.global.%s %c, [%%at+%d];\n", type_of(kind), name,
                    type_of(kind), name, 8 * i);
    }
    fprintf(out, "%s;\n", row->code);
    if (row->kinds[0] == 'p')
        fputs("selp.b32 %t, 1, 0, d; st.global.b32 [%at], %t;\n}\n", out);
    else
        fprintf(out, "st.global.%s [%%at], d;\n}\n", type_of(row->kinds[0]));
    fclose(out);
    return text;
}

static bool is_nan(char kind, uint64_t word) {
    if (kind == 'f')
        return (word & 0x7fffffff) > 0x7f800000;
    return kind == 'd' && (word & INT64_MAX) > 0x7ff0000000000000;
}

// Returns the FNV-1a hash of all threads' results, or 0 if there are no words, and frees the words.
// Which NaN an operation gives is not compared.
static uint32_t digest_of(const Row *row, uint64_t *words) {
    if (!words)
        return 0;

    uint32_t digest = 2166136261U;
    for (size_t i = 0; i < THREADS; i++) {
        uint64_t result = words[THREAD_WORDS * i];
        if (is_nan(row->kinds[0], result))
            result = 1;
        for (int byte = 0; byte < 8; byte++)
            digest = (digest ^ (uint8_t)(result >> 8 * byte)) * 16777619U;
    }
    free(words);
    return digest;
}

// These two run a row, and return all threads' words, which the caller frees; or NULL on a fault.
static uint64_t *simulate(const Row *row, SimCode code) {
    char *ptx = make_ptx(row);
    uint64_t *words = make_inputs(row);
    Bench bench = bench_open(ptx);
    uint64_t address = bench_alloc(&bench, "words", ALL_BYTES);
    memcpy(bench_bytes(&bench, address), words, ALL_BYTES);

    SimKernel *linked = bench_link(&bench, "k", code);
    SimLaunch launch = {
        .linked = linked,
        .memory = bench.memory,
        .grid = {THREADS / BLOCK, 1, 1},
        .block = {BLOCK, 1, 1},
        .params = &address,
    };
    bool has_failed = sim_launch(&launch).kind != SIM_FAULT_NONE;
    memcpy(words, bench_bytes(&bench, address), ALL_BYTES);

    sim_kernel_free(linked);
    bench_close(&bench);
    free(ptx);
    if (!has_failed)
        return words;
    free(words);
    return NULL;
}

static uint64_t *run_on_gpu(const Driver *cu, const Row *row) {
    char *ptx = make_ptx(row);
    uint64_t *words = make_inputs(row);
    CUmodule module;
    CUfunction function;
    CUdeviceptr address;
    void *arguments[] = {&address};
    bool has_failed =
        cu->cuModuleLoadData(&module, ptx) || cu->cuModuleGetFunction(&function, module, "k") ||
        cu->cuMemAlloc(&address, ALL_BYTES) ||
        cu->cuMemcpyHtoDAsync(address, words, ALL_BYTES, NULL) ||
        cu->cuLaunchKernel(function, THREADS / BLOCK, 1, 1, BLOCK, 1, 1, 0, NULL, arguments,
                           NULL) ||
        cu->cuMemcpyDtoHAsync(words, address, ALL_BYTES, NULL) || cu->cuStreamSynchronize(NULL);

    free(ptx);
    if (!has_failed)
        return words;
    free(words);
    return NULL;
}

// Reads the next row of a table, and moves `*lines` past it. Returns false at the end.
static bool next_row(char **lines, Row *row) {
    while (*lines) {
        char *line = strsep(lines, "\n");
        row->samples = line;
        row->digest = (uint32_t)strtoul(line, NULL, 16);
        if (*line != '#' && sscanf(line, "%*s %7s %199[^\n]", row->kinds, row->code) == 2)
            return true;
    }
    return false;
}

static bool matches_in_every_code(const Row *row) {
    for (SimCode code = SIM_FASTEST_CODE; code <= SIM_PORTABLE_CODE; code++)
        if (digest_of(row, simulate(row, code)) != row->digest)
            return false;
    return row->digest != 0;
}

TEST(every_instruction_matches_the_gpu) {
    char *table = read_whole(TESTS_SOURCE, "sim/instructions.tsv");
    char *lines = table;
    int rows = 0;
    int wrong = 0;
    for (Row row; next_row(&lines, &row); rows++)
        if (!matches_in_every_code(&row)) {
            print_error("differs from the GPU: %s\n", row.code);
            wrong++;
        }
    free(table);
    assert_true(rows > 200);
    assert_int_equal(wrong, 0);
}

enum { SAMPLES = 3 * EDGES };

// Returns where the result of a sample's thread is. The samples have each edge case twice, with two
// others, and then random inputs.
static size_t sampled_word(int sample) {
    int second_edge = (7 * sample + 2 + sample / EDGES * 9) % EDGES;
    int thread = sample < 2 * EDGES ? sample % EDGES + EDGES * second_edge : THREADS / 2 + sample;
    return THREAD_WORDS * (size_t)thread;
}

// Returns how far a row's result may be from the GPU's.
static double allowed_error(const Row *row, double gpu) {
    if (strstr(row->code, "tanh"))
        return 0x1p-11 * fabs(gpu);
    if (strstr(row->code, "ftz.f64"))
        return 0x1p-19 * fabs(gpu);

    bool has_absolute_error = row->kinds[1] == 'G' || strstr(row->code, "lg2");
    return 0x1p-22 * fabs(gpu) + (has_absolute_error ? 0x1p-19 : 0);
}

static bool is_near(const Row *row, double ours, double gpu) {
    if (gpu == ours || (isnan(gpu) && isnan(ours)))
        return true;
    return isfinite(gpu) && fabs(gpu - ours) <= allowed_error(row, gpu);
}

// PTX bounds these instructions' errors, and a GPU takes the last bits from tables of its own.
TEST(approximations_are_as_near_to_the_gpu_as_ptx_promises) {
    char *table = read_whole(TESTS_SOURCE, "sim/approximations.tsv");
    char *lines = table;
    int rows = 0;
    int wrong = 0;
    for (Row row; next_row(&lines, &row); rows++) {
        uint64_t *words = simulate(&row, SIM_FASTEST_CODE);
        assert_non_null(words);
        PtxShape shape = {.kind = PTX_REAL, .bytes = row.kinds[0] == 'd' ? 8 : 4};
        for (int i = 0; i < SAMPLES; i++) {
            double gpu = element_number(shape, strtoull(row.samples, &row.samples, 16));
            double ours = element_number(shape, words[sampled_word(i)]);
            row.samples++; // past the comma
            if (is_near(&row, ours, gpu))
                continue;
            print_error("%s, sample %d: %a, not %a\n", row.code, i, ours, gpu);
            wrong++;
        }
        free(words);
    }
    free(table);
    assert_int_equal(rows, 22);
    assert_int_equal(wrong, 0);
}

// Prints a table anew, with what this computer's GPU gives. Returns an exit status.
static int record(const char *path) {
    Driver cu;
    Error error;
    CUcontext context;
    if (!driver_load(&cu, &error) || cu.cuDevicePrimaryCtxRetain(&context, 0) ||
        cu.cuCtxSetCurrent(context))
        return 1;
    char *table = read_whole(".", path);
    char *lines = table;
    for (Row row; next_row(&lines, &row);) {
        uint64_t *words = run_on_gpu(&cu, &row);
        bool is_sampled = words && strstr(path, "approximations");
        for (int i = 0; is_sampled && i < SAMPLES; i++)
            printf("%s%" PRIx64, i ? "," : "", words[sampled_word(i)]);
        uint32_t digest = digest_of(&row, words);
        printf("%s\t%s\t%s\n", is_sampled ? "" : text_format("%08" PRIx32, digest).s, row.kinds,
               row.code);
    }
    free(table);
    return 0;
}

static void print_refused(const SimKernel *linked) {
    for (int pc = 0; pc < linked->ops.count; pc++) {
        SimFault fault = {.kind = SIM_FAULT_UNSUPPORTED, .op = &linked->ops.items[pc]};
        if (fault.op->control != SIM_UNSUPPORTED)
            continue;
        Error error;
        sim_fault_error(&fault, linked, &error);
        puts(strstr(error.message, "support") + strlen("support "));
    }
}

// Prints each instruction of a PTX file that the simulator refuses. intrinsics.py uses this.
static int list_refused(const char *path) {
    char *text = read_whole("", path);
    Bench bench = bench_open(text);
    for (int i = 0; i < bench.ptx->functions.count; i++) {
        const PtxFunction *function = &bench.ptx->functions.items[i];
        if (!function->is_kernel)
            continue;
        SimKernel *linked = bench_link(&bench, function->name, SIM_FASTEST_CODE);
        print_refused(linked);
        sim_kernel_free(linked);
    }
    bench_close(&bench);
    free(text);
    return 0;
}

// Each lane stores its number in shared memory, and then loads from the byte offset that it is
// given.
static const char shared_ptx[] =
    ".version 8.0\n.target sm_75\n.address_size 64\n.shared .align 4 .b8 s[128];\n"
    ".entry k(.param .u64 p) { .reg .b32 %r<6>; .reg .b64 %d<3>;\n"
    "ld.param.u64 %d0, [p]; mov.u32 %r0, %tid.x; mul.wide.u32 %d1, %r0, 4; add.s64 %d2, %d0, %d1;\n"
    "mov.u32 %r1, s; mad.lo.s32 %r2, %r0, 4, %r1; st.shared.u32 [%r2], %r0; bar.sync 0;\n"
    "ld.global.u32 %r3, [%d2]; add.s32 %r4, %r1, %r3; ld.shared.u32 %r5, [%r4+4];\n"
    "st.global.u32 [%d2], %r5; ret; }";

// Chooses each lane's offset into 32 words. Each eight lanes lie near each other, and now and then
// one is moved a little. Returns whether any is then misaligned or out of bounds.
static bool choose_offsets(int offsets[WARP_SIZE], uint32_t *seed) {
    enum { NEIGHBOURS = 8, ONE_MOVED_IN = 60 };
    static const int moves[] = {-4, 4, 1, 2, 32, -32};
    bool is_bad = false;
    int first = 0;
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        bool is_first = lane % NEIGHBOURS == 0;
        if (is_first)
            first = random_below(seed, 30);
        int word = is_first ? first : first + random_below(seed, NEIGHBOURS);

        offsets[lane] = 4 * MIN(word, WARP_SIZE - 1);
        if (random_below(seed, ONE_MOVED_IN) == 0)
            offsets[lane] += moves[random_below(seed, COUNT_OF(moves))];
        is_bad |= offsets[lane] < 0 || offsets[lane] >= 4 * WARP_SIZE || offsets[lane] % 4;
    }
    return is_bad;
}

TEST(nearby_shared_loads_are_checked_like_any_others) {
    Bench bench = bench_open(shared_ptx);
    SimKernel *linked = bench_link(&bench, "k", SIM_FASTEST_CODE);
    uint64_t address = bench_alloc(&bench, "offsets", sizeof(int[WARP_SIZE]));
    int *words = bench_bytes(&bench, address);
    SimLaunch launch = {
        .linked = linked,
        .memory = bench.memory,
        .grid = {1, 1, 1},
        .block = {WARP_SIZE, 1, 1},
        .params = &address,
    };

    int faults = 0;
    uint32_t seed = 1;
    for (int trial = 0; trial < 3000; trial++) {
        int offsets[WARP_SIZE];
        bool is_bad = choose_offsets(offsets, &seed);
        for (int lane = 0; lane < WARP_SIZE; lane++)
            words[lane] = offsets[lane] - 4; // the kernel's load adds 4

        assert_int_equal(sim_launch(&launch).kind != SIM_FAULT_NONE, is_bad);
        if (is_bad)
            faults++;
        else
            for (int lane = 0; lane < WARP_SIZE; lane++)
                assert_int_equal(words[lane], offsets[lane] / 4);
    }
    assert_in_range(faults, 300, 2000);
    sim_kernel_free(linked);
    bench_close(&bench);
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "--record") == 0)
        return record(argv[2]);
    if (argc == 3 && strcmp(argv[1], "--refused") == 0)
        return list_refused(argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearby_shared_loads_are_checked_like_any_others),
        cmocka_unit_test(approximations_are_as_near_to_the_gpu_as_ptx_promises),
        cmocka_unit_test(every_instruction_matches_the_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
