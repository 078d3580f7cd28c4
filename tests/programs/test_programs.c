// The kernels of tests/programs, launched as their own main does: the correct ones against what an
// H200 printed and Nsight Compute counted, and the faulty ones against their FAULT comments.
#include "support/support.h"

#include "analysis/counts/request.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Forms *forms;
    char *table, *output, *row, *line; // the .tsv and the .out, and how far each is read
} Program;

// Pointers come first in every kernel here.
typedef struct {
    uint64_t pointers[3];
    int numbers[3];
} KernelArgs;

enum { BYTE = 1, INT = 4, FLOAT = -4 };

static uint64_t filled(Forms *forms, int type, int count, uint32_t seed, uint32_t range) {
    uint64_t address = bench_alloc(&forms->optimised, "array", (size_t)count * (size_t)abs(type));
    uint8_t *bytes = bench_bytes(&forms->optimised, address);
    for (int i = 0; i < count; i++) {
        seed = seed * 1664525U + 1013904223U;
        uint32_t whole = (seed >> 16) % range;
        float real = (float)whole;
        memcpy(bytes + i * abs(type), type == FLOAT ? (void *)&real : &whole, (size_t)abs(type));
    }
    return address;
}

static Inspection launch(Forms *forms, const char *kernel, Dim3 grid, Dim3 block,
                         KernelArgs arguments) {
    uint8_t params[sizeof arguments];
    size_t pointers = 0;
    while (pointers < 3 && arguments.pointers[pointers])
        pointers++;
    memcpy(params, arguments.pointers, 8 * pointers);
    memcpy(params + 8 * pointers, arguments.numbers, sizeof arguments.numbers);
    return forms_inspect(
        forms, kernel, (SimLaunch){.grid = grid, .block = block, .params = params, .dynamic_shared_bytes = strstr(kernel, "tree") ? 1024 : 0});
}

static Program program_open(const char *name) {
    const char *folder = TESTS_SOURCE "/programs/correct";
    Program program = {.forms = forms_open(name), .table = read_whole(folder, text_format("%s.tsv", name).s),
                       .output = read_whole(folder, text_format("%s.out", name).s),};
    program.row = strchr(program.table, '\n') + 1;
    program.line = program.output;
    return program;
}

static void program_close(Program *program) {
    assert_string_equal(program->row, "");
    forms_close(program->forms);
    free(program->table);
    free(program->output);
}

static void expect(Program *program, const char *kernel, Dim3 grid, Dim3 block,
                   KernelArgs arguments) {
    Inspection inspection = launch(program->forms, kernel, grid, block, arguments);
    assert_true(inspection.used_debug_form);
    assert_int_equal(inspection.findings.count, 0);
    const Work *work = &inspection.counts.work;
    char *field = strchr(strsep(&program->row, "\n"), '\t');
    for (int kind = SIM_LOAD; kind <= SIM_STORE; kind++) {
        assert_int_equal(work->global[kind].requests, strtoull(field, &field, 10));
        assert_int_equal(work->global[kind].pieces, strtoull(field, &field, 10));
    }
    for (int kind = SIM_LOAD; kind <= SIM_STORE; kind++) {
        // The hardware also counts requests with no active lane, and ptxas merges tiled's loads.
        uint64_t requests = strtoull(field, &field, 10);
        uint64_t wavefronts = strtoull(field, &field, 10);
        if (kind == SIM_STORE || !strstr(kernel, "tiled")) {
            assert_true(work->shared[kind].requests <= requests);
            assert_int_equal(work->shared[kind].pieces, wavefronts);
        }
        assert_int_equal(work->shared[kind].pieces - work->shared[kind].ideal,
                         strtoull(field, &field, 10));
    }
    const SimRegion *out =
        sim_memory_region(program->forms->optimised.memory, arguments.pointers[0]);
    uint32_t hash = 2166136261U;
    for (uint32_t i = 0; i < out->size; i++)
        hash = (hash ^ out->bytes[i]) * 16777619U;
    assert_int_equal(hash, strtoul(strchr(strsep(&program->line, "\n"), ' '), NULL, 16));
    inspection_free(&inspection);
}

static Dim3 row_of(int count) {
    return (Dim3){count, 1, 1};
}

TEST(banks) {
    Program it = program_open("banks");
    const char *const kernels[] = {"pickIf", "pickI6float2", "pickI6float4"};
    const int strides[] = {0, 1, 2, 3, 8, 32, 33};
    for (int i = 0; i < 3; i++) {
        uint64_t in = filled(it.forms, FLOAT, 33 * 32 << i, 1, 17);
        uint64_t out = filled(it.forms, FLOAT, 32 << i, 2, 17);
        for (int j = 0; j < COUNT_OF(strides); j++)
            expect(&it, kernels[i], row_of(1), row_of(32), (KernelArgs){.pointers = {out, in}, .numbers = {strides[j]}});
    }
    program_close(&it);
}

TEST(matmul) {
    Program it = program_open("matmul");
    const int shapes[][3] = {{80, 48, 128}, {100, 70, 50}};
    for (int i = 0; i < 2; i++) {
        int m = shapes[i][0];
        int k = shapes[i][1];
        int n = shapes[i][2];
        uint64_t a = filled(it.forms, FLOAT, m * k, 1, 17);
        uint64_t b = filled(it.forms, FLOAT, k * n, 2, 17);
        for (int j = 0; j < 3; j++)
            expect(&it, (const char *[]){"naive", "swapped", "tiled"}[j],
                   (Dim3){(n + 15) / 16, (m + 15) / 16, 1}, (Dim3){16, 16, 1},
                   (KernelArgs){.pointers = {filled(it.forms, FLOAT, m * n, 3, 17), a, b}, .numbers = {m, k, n}});
    }
    program_close(&it);
}

TEST(picture) {
    Program it = program_open("picture");
    const Dim3 blocks[] = {{16, 16, 1}, {32, 8, 1}, {8, 32, 1}, {5, 7, 1}};
    uint64_t in = filled(it.forms, BYTE, 76 * 62, 1, 256);
    for (int i = 0; i < COUNT_OF(blocks); i++)
        expect(&it, "brighten", dim3_cover((Dim3){76, 62, 1}, blocks[i]), blocks[i],
               (KernelArgs){.pointers = {filled(it.forms, BYTE, 76 * 62, 2, 17), in}, .numbers = {76, 62}});
    program_close(&it);
}

TEST(reduce) {
    Program it = program_open("reduce");
    uint64_t in = filled(it.forms, INT, 8 * 256, 1, 17);
    for (int i = 0; i < 4; i++)
        expect(&it, (const char *[]){"treeILi0", "treeILi1", "treeILi2", "shuffled"}[i], row_of(8),
               row_of(256), (KernelArgs){.pointers = {filled(it.forms, INT, 8, 0, 1), in}});
    program_close(&it);
}

TEST(stride) {
    Program it = program_open("stride");
    const int cases[][2] = {{1, 0}, {1, 1}, {2, 0}, {3, 0}, {8, 0}, {32, 0}, {0, 5}};
    uint64_t in = filled(it.forms, FLOAT, 32032, 1, 17);
    uint64_t out = filled(it.forms, FLOAT, 1000, 2, 17);
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect(&it, "gather", row_of(4), row_of(256),
               (KernelArgs){.pointers = {out, in}, .numbers = {1000, cases[i][0], cases[i][1]}});
    program_close(&it);
}

TEST(transpose) {
    Program it = program_open("transpose");
    uint64_t in = filled(it.forms, FLOAT, 128 * 128, 1, 17);
    for (int i = 0; i < 3; i++)
        expect(&it, (const char *[]){"direct", "stagedILi0", "stagedILi1"}[i], (Dim3){4, 4, 1},
               (Dim3){32, 32, 1},
               (KernelArgs){.pointers = {filled(it.forms, FLOAT, 128 * 128, 2, 17), in}, .numbers = {128}});
    program_close(&it);
}

TEST(wide_accesses_take_the_passes_that_an_h200_took) {
    char *table = read_whole(TESTS_SOURCE, "analysis/wide_banks.tsv");
    char *rest = strchr(table, '\n') + 1;
    int rows = 0;
    for (; *rest; rows++) {
        char *field = strsep(&rest, "\n");
        long wavefronts = strtol(field, &field, 10);
        long conflicts = strtol(field, &field, 10);
        WarpRequest request = {.is_load = field[1] == 'l'};
        request.width = (uint32_t)strtol(strchr(field + 1, '\t'), &field, 10);
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            long slot = strtol(field, &field, 10);
            request.lanes |= (SimLanes)(slot >= 0) << lane;
            request.addresses[lane] = (uint64_t)slot * request.width;
        }
        RequestCost cost = request_wavefronts(&request, NULL);
        assert_int_equal(cost.pieces, wavefronts);
        assert_int_equal(cost.pieces - cost.ideal, conflicts);
    }
    assert_int_equal(rows, 320);
    free(table);
}

// The first finding is the marked one, and no error is of another kind.
static void assert_finds(const char *name, const Findings *findings) {
    char *source = read_whole(TESTS_SOURCE "/programs/faulty", text_format("%s.cu", name).s);
    char *rest = source;
    assert_true(findings->count > 0);
    const Finding *finding = &findings->items[0];
    int marks = 0;
    for (int line = 1; rest; line++) {
        const char *mark = strstr(strsep(&rest, "\n"), "// FAULT ");
        if (!mark)
            continue;
        assert_string_equal(finding_kind_name(finding->kind), mark + strlen("// FAULT "));
        if (finding->kind != FINDING_INVALID_LAUNCH) // whose line is the caller's to give
            assert_int_equal(marks ? finding->other.line : finding->location.line, line);
        marks++;
    }
    assert_true(marks > 0 && finding_is_error(finding));
    for (int i = 1; i < findings->count; i++)
        assert_true(!finding_is_error(&findings->items[i]) ||
                    findings->items[i].kind == finding->kind);
    free(source);
}

TEST(each_bug_is_found_at_its_line) {
    const struct {
        const char *name, *kernel;
        int blocks;
        Dim3 block;
        int out, in, number;
    } rows[] = {
        {.name = "block_too_large", .kernel = "number", .blocks = 1, .block = {64, 64, 1}, .out = 4096},
        {.name = "host_pointer", .kernel = "clear", .blocks = 1, .block = {32, 1, 1}},
        {.name = "lost_update", .kernel = "count", .blocks = 4, .block = {64, 1, 1}, .out = 17, .in = 256},
        {.name = "no_barrier_after_load", .kernel = "flip", .blocks = 1, .block = {128, 1, 1}, .out = 128, .in = 128},
        {.name = "no_barrier_after_use", .kernel = "sums", .blocks = 1, .block = {64, 1, 1}, .out = 64, .in = 256, .number = 4},
        {.name = "no_guard", .kernel = "number", .blocks = 4, .block = {256, 1, 1}, .out = 1000},
        {.name = "return_before_load", .kernel = "total", .blocks = 1, .block = {64, 1, 1}, .out = 50, .in = 50, .number = 50},
        {.name = "split_barrier", .kernel = "halves", .blocks = 1, .block = {64, 1, 1}, .out = 64, .in = 64},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        Forms *forms = forms_open(rows[i].name);
        KernelArgs arguments = {
            .pointers = {rows[i].out ? filled(forms, INT, rows[i].out, 2, 17) : (uintptr_t)forms,
             rows[i].in ? filled(forms, INT, rows[i].in, 1, 17) : 0},
            .numbers = {rows[i].number},};
        Inspection inspection =
            launch(forms, rows[i].kernel, row_of(rows[i].blocks), rows[i].block, arguments);
        assert_finds(rows[i].name, &inspection.findings);
        inspection_free(&inspection);
        forms_close(forms);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(banks),
        cmocka_unit_test(matmul),
        cmocka_unit_test(picture),
        cmocka_unit_test(reduce),
        cmocka_unit_test(stride),
        cmocka_unit_test(transpose),
        cmocka_unit_test(wide_accesses_take_the_passes_that_an_h200_took),
        cmocka_unit_test(each_bug_is_found_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
