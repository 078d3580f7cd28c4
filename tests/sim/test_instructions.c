// Runs each instruction on edge cases and random bits, and compares a digest of the results with
// one recorded on a real GPU. `test_instructions --record TABLE` prints it anew, on a GPU.
#include "support/support.h"

#include "device/driver.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EDGES = 32, THREADS = 2 * EDGES * EDGES, BLOCK = 128 };

// A row of sim/instructions.tsv. `kinds` has a letter for the result and for each of a, b and c:
// h, r and l for integers of 16, 32 and 64 bits, f and d for floats, p for a predicate, n for a
// small count, z and Z for divisors of 32 and 64 bits, which are not 0 in any width, e and E for
// one half and two, b and B for bfloat16s, g for a float that is an edge or else under 16, and G
// for one that is always so.
typedef struct {
    char kinds[8], code[200];
    uint32_t digest;
    char *samples; // in approximations.tsv, in place of the digest
} Row;

static uint64_t float_edge(int index, bool is_double) {
    static const double edges[EDGES / 2] = {0,   1,   0.5,    1.5,  2.5,    0.1,      1e-40, 255.5,
                                            3e9, 5e9, 0x1p31, 1e19, 0x1p63, INFINITY, NAN,   1e38};
    double value = index % 2 ? -edges[index / 2] : edges[index / 2];
    float narrow = (float)value;
    uint64_t bits = 0;
    memcpy(&bits, is_double ? (void *)&value : (void *)&narrow, is_double ? 8 : 4);
    return bits;
}

static uint64_t input(char kind, int index, uint32_t *seed) {
    static const uint64_t edges[EDGES / 2] = {
        0,        1,         2,          7,          31,
        32,       33,        64,         255,        0x7fff,
        0x8000,   0x1000001, 0x7fffffff, 0x80000000, 0x123456789abcdef,
        INT64_MAX};
    uint64_t bits = index < 0 ? 0 : index % 2 ? ~edges[index / 2] : edges[index / 2];
    for (int i = 0; index < 0 && i < 4; i++)
        bits = bits << 16 | (uint64_t)random_below(seed, 1 << 16);
    static const uint16_t halves[EDGES / 2] = {0,      1,      0x3ff,  0x400,  0x1400, 0x2e66,
                                               0x3800, 0x3c00, 0x3c01, 0x3e00, 0x4100, 0x5bfc,
                                               0x6800, 0x7bff, 0x7c00, 0x7e00};
    if (index >= 0 && (kind == 'e' || kind == 'E'))
        return halves[index / 2] | (uint64_t)(index % 2) << 15 | (uint64_t)halves[index % 16] << 16;
    if (index >= 0 && (kind == 'b' || kind == 'B'))
        return float_edge(index, false) >> 16 | (float_edge(index * 5 % EDGES, false) & 0xffff0000);
    if (kind == 'G' || (kind == 'g' && index < 0)) {
        float small = index == 0 ? 0 : (float)(int32_t)(bits * 2654435761U) * 0x1p-27F;
        bits = 0;
        return memcpy(&bits, &small, sizeof small), bits;
    }
    if (kind == 'n')
        return bits % 71;
    if (kind == 'z' || kind == 'Z')
        return bits & 0xffff ? bits : bits + 3;
    return index >= 0 && strchr("fgd", kind) ? float_edge(index, kind == 'd') : bits;
}

// Four words a thread: the result, then a, b and c.
static uint64_t *make_inputs(const Row *row) {
    uint64_t *words = memory_alloc(THREADS, 4 * sizeof *words);
    uint32_t seed = 1;
    for (int i = 0; i < THREADS; i++) {
        const int edges[] = {i % EDGES, i / EDGES, (i + 7 * (i / EDGES)) % EDGES};
        for (int j = 1; j <= COUNT_OF(edges) && row->kinds[j]; j++)
            words[4 * i + j] = input(row->kinds[j], i < THREADS / 2 ? edges[j - 1] : -1, &seed);
    }
    return words;
}

static const char *type_of(char kind) {
    return strchr("heb", kind) ? "b16" : strchr("ldZ", kind) ? "b64" : "b32";
}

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

// Which NaN an operation gives is not compared. It frees the words.
static uint32_t digest_of(const Row *row, uint64_t *words) {
    uint32_t digest = words ? 2166136261U : 0;
    for (size_t i = 0; words && i < THREADS; i++) {
        uint64_t word = words[4 * i];
        if ((row->kinds[0] == 'f' && (word & 0x7fffffff) > 0x7f800000) ||
            (row->kinds[0] == 'd' && (word & INT64_MAX) > 0x7ff0000000000000))
            word = 1;
        for (int byte = 0; byte < 8; byte++)
            digest = (digest ^ (uint8_t)(word >> 8 * byte)) * 16777619U;
    }
    free(words);
    return digest;
}

// The caller frees the words. NULL on a fault.
static uint64_t *simulate(const Row *row, SimCode code) {
    char *ptx = make_ptx(row);
    uint64_t *words = make_inputs(row);
    Bench bench = bench_open(ptx);
    uint64_t address = bench_alloc(&bench, "words", (size_t)THREADS * 32);
    memcpy(bench_bytes(&bench, address), words, (size_t)THREADS * 32);
    SimKernel *linked = bench_link(&bench, "k", code);
    SimLaunch launch = {.linked = linked,
                        .memory = bench.memory,
                        .grid = {THREADS / BLOCK, 1, 1},
                        .block = {BLOCK, 1, 1},
                        .params = &address};
    bool has_failed = sim_launch(&launch).kind;
    memcpy(words, bench_bytes(&bench, address), (size_t)THREADS * 32);
    sim_kernel_free(linked);
    bench_close(&bench);
    free(ptx);
    if (has_failed)
        free(words);
    return has_failed ? NULL : words;
}

static uint64_t *run_on_gpu(const Driver *cu, const Row *row) {
    char *ptx = make_ptx(row);
    uint64_t *words = make_inputs(row);
    size_t size = (size_t)THREADS * 32;
    CUmodule module;
    CUfunction function;
    CUdeviceptr address;
    bool failed =
        cu->cuModuleLoadData(&module, ptx) || cu->cuModuleGetFunction(&function, module, "k") ||
        cu->cuMemAlloc(&address, size) || cu->cuMemcpyHtoDAsync(address, words, size, NULL) ||
        cu->cuLaunchKernel(function, THREADS / BLOCK, 1, 1, BLOCK, 1, 1, 0, NULL,
                           (void *[]){&address}, NULL) ||
        cu->cuMemcpyDtoHAsync(words, address, size, NULL) || cu->cuStreamSynchronize(NULL);
    free(ptx);
    if (failed)
        free(words);
    return failed ? NULL : words;
}

static bool next_row(char **lines, Row *row) {
    for (char *line; (line = strsep(lines, "\n"));) {
        row->samples = line;
        row->digest = (uint32_t)strtoul(line, NULL, 16);
        if (*line != '#' && sscanf(line, "%*s %7s %199[^\n]", row->kinds, row->code) == 2)
            return true;
    }
    return false;
}

TEST(every_instruction_matches_the_gpu) {
    char *table = read_whole(TESTS_SOURCE, "sim/instructions.tsv");
    char *lines = table;
    int rows = 0;
    int wrong = 0;
    for (Row row; next_row(&lines, &row); rows++)
        if (!row.digest || digest_of(&row, simulate(&row, SIM_FASTEST_CODE)) != row.digest ||
            digest_of(&row, simulate(&row, SIM_AT_MOST_AVX2_CODE)) != row.digest ||
            digest_of(&row, simulate(&row, SIM_PORTABLE_CODE)) != row.digest) {
            print_error("differs from the GPU: %s\n", row.code);
            wrong++;
        }
    free(table);
    assert_true(rows > 200);
    assert_int_equal(wrong, 0);
}

enum { SAMPLES = 3 * EDGES };

// Each edge twice, with two others, and then random ones.
static size_t sampled_word(int sample) {
    int thread = sample % EDGES + EDGES * ((7 * sample + 2 + sample / EDGES * 9) % EDGES);
    return 4 * (size_t)(sample < 2 * EDGES ? thread : THREADS / 2 + sample);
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
        bool is_absolute = row.kinds[1] == 'G' || strstr(row.code, "lg2");
        for (int i = 0; i < SAMPLES; i++) {
            double gpu = element_number(shape, strtoull(row.samples + (i > 0), &row.samples, 16));
            double ours = element_number(shape, words[sampled_word(i)]);
            double allowed = strstr(row.code, "tanh")      ? 0x1p-11 * fabs(gpu)
                             : strstr(row.code, "ftz.f64") ? 0x1p-19 * fabs(gpu)
                             : is_absolute                 ? 0x1p-19 + 0x1p-22 * fabs(gpu)
                                                           : 0x1p-22 * fabs(gpu);
            if (gpu == ours || (isnan(gpu) && isnan(ours)) ||
                (isfinite(gpu) && fabs(gpu - ours) <= allowed))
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

// Prints each instruction of a PTX file that the simulator refuses. intrinsics.py uses this.
static int list_refused(const char *path) {
    char *text = read_whole("", path);
    Bench bench = bench_open(text);
    const PtxModule *ptx = bench.module.ptx;
    for (int i = 0; i < ptx->functions.count; i++) {
        SimKernel *linked = ptx->functions.items[i].is_kernel
                                ? bench_link(&bench, ptx->functions.items[i].name, SIM_FASTEST_CODE)
                                : NULL;
        for (int pc = 0; linked && pc < linked->ops.count; pc++) {
            Error error;
            sim_fault_error(
                &(SimFault){.kind = SIM_FAULT_UNSUPPORTED, .op = &linked->ops.items[pc]}, linked,
                &error);
            if (linked->ops.items[pc].control == SIM_UNSUPPORTED)
                puts(strstr(error.message, "support") + strlen("support "));
        }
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

static void nearby_shared_loads_are_checked_like_any_others(void **unused) {
    (void)unused;
    Bench bench = bench_open(shared_ptx);
    SimKernel *linked = bench_link(&bench, "k", SIM_FASTEST_CODE);
    uint64_t address = bench_alloc(&bench, "offsets", sizeof(int[WARP_SIZE]));
    int *words = bench_bytes(&bench, address);
    int offsets[WARP_SIZE];
    int faults = 0;
    uint32_t seed = 1;
    for (int trial = 0; trial < 3000; trial++) {
        bool is_bad = false;
        for (int lane = 0, first = 0; lane < WARP_SIZE; lane++) {
            first = lane % 8 ? first : random_below(&seed, 30);
            offsets[lane] = 4 * MIN(first + (lane % 8 ? random_below(&seed, 8) : 0), 31);
            offsets[lane] +=
                random_below(&seed, 60) ? 0 : (int[]){-4, 4, 1, 2, 32, -32}[random_below(&seed, 6)];
            is_bad |= offsets[lane] < 0 || offsets[lane] >= 128 || offsets[lane] % 4;
            words[lane] = offsets[lane] - 4;
        }
        SimFault fault = sim_launch(&(SimLaunch){.linked = linked,
                                                 .memory = bench.memory,
                                                 .grid = {1, 1, 1},
                                                 .block = {WARP_SIZE, 1, 1},
                                                 .params = &address});
        assert_int_equal(fault.kind != SIM_FAULT_NONE, is_bad);
        faults += is_bad;
        for (int lane = 0; !is_bad && lane < WARP_SIZE; lane++)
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
        cmocka_unit_test(every_instruction_matches_the_gpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
