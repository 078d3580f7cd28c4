// The kernels of tests/programs, launched as their own main does: the correct ones against what an
// H200 printed and Nsight Compute counted, and the faulty ones against their FAULT comments.
#include "support/support.h"

#include "analysis/counts/request.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_POINTERS = 3, MOST_NUMBERS = 3, TREE_SHARED_BYTES = 1024 };

// A correct program, and what the H200 gave for it. Each launch has a row of counts in the .tsv,
// and a line with a hash of its output in the .out.
typedef struct {
    Forms *forms;
    char *table, *output;
    char *next_row, *next_line;
} MeasuredProgram;

// Pointers come first in every kernel here, and the first is the output.
typedef struct {
    uint64_t pointers[MOST_POINTERS];
    int numbers[MOST_NUMBERS];
} KernelArgs;

typedef enum { BYTE, INT, FLOAT } FilledType;

// Allocates an array with the values that `filled` in harness.h gives it, and returns its address.
static uint64_t filled(Forms *forms, FilledType type, int count, uint32_t seed, uint32_t range) {
    size_t size = type == BYTE ? sizeof(uint8_t) : sizeof(uint32_t);
    uint64_t address = bench_alloc(&forms->optimised, "array", (size_t)count * size);
    uint8_t *bytes = bench_bytes(&forms->optimised, address);

    for (int i = 0; i < count; i++) {
        seed = seed * 1664525U + 1013904223U;
        uint32_t whole = (seed >> 16) % range;
        float real = (float)whole;
        memcpy(bytes + (size_t)i * size, type == FLOAT ? (void *)&real : &whole, size);
    }
    return address;
}

// Returns the FNV-1a hash of a buffer, as `digest` in harness.h prints it.
static uint32_t hash_of(Forms *forms, uint64_t address) {
    const SimRegion *buffer = sim_memory_region(forms->optimised.memory, address);
    uint32_t hash = 2166136261U;
    for (uint32_t i = 0; i < buffer->size; i++)
        hash = (hash ^ buffer->bytes[i]) * 16777619U;
    return hash;
}

static Inspection launch(Forms *forms, const char *kernel, Dim3 grid, Dim3 block,
                         KernelArgs arguments) {
    size_t pointer_count = 0;
    while (pointer_count < MOST_POINTERS && arguments.pointers[pointer_count])
        pointer_count++;

    uint8_t params[sizeof arguments];
    size_t pointer_bytes = pointer_count * sizeof(uint64_t);
    memcpy(params, arguments.pointers, pointer_bytes);
    memcpy(params + pointer_bytes, arguments.numbers, sizeof arguments.numbers);

    SimLaunch configured = {
        .grid = grid,
        .block = block,
        .params = params,
        .dynamic_shared_bytes = strstr(kernel, "tree") ? TREE_SHARED_BYTES : 0,
    };
    return forms_inspect(forms, kernel, configured);
}

static MeasuredProgram program_open(const char *name) {
    const char *folder = TESTS_SOURCE "/programs/correct";
    MeasuredProgram program = {
        .forms = forms_open(name),
        .table = read_whole(folder, text_format("%s.tsv", name).s),
        .output = read_whole(folder, text_format("%s.out", name).s),
    };
    program.next_row = strchr(program.table, '\n') + 1; // past the heading
    program.next_line = program.output;
    return program;
}

// It also checks that each measured launch has been made.
static void program_close(MeasuredProgram *program) {
    assert_string_equal(program->next_row, "");
    forms_close(program->forms);
    free(program->table);
    free(program->output);
}

static long take_number(char **row) {
    return strtol(*row, row, 10);
}

// After the kernel's name, a row has the requests and sectors of global loads and of stores. Then it
// has the requests, wavefronts and conflicts of shared loads and of stores.
static void assert_counts(const Work *work, const char *kernel, char *row) {
    char *rest = strchr(row, '\t');
    for (int kind = SIM_LOAD; kind <= SIM_STORE; kind++) {
        assert_int_equal(work->global[kind].requests, take_number(&rest));
        assert_int_equal(work->global[kind].pieces, take_number(&rest));
    }

    for (int kind = SIM_LOAD; kind <= SIM_STORE; kind++) {
        const Traffic *shared = &work->shared[kind];
        uint64_t requests = (uint64_t)take_number(&rest);
        uint64_t wavefronts = (uint64_t)take_number(&rest);
        uint64_t conflicts = (uint64_t)take_number(&rest);
        assert_int_equal(shared->pieces - shared->ideal, conflicts);

        // The hardware also counts requests with no active lane, and ptxas merges tiled's loads.
        if (kind == SIM_STORE || !strstr(kernel, "tiled")) {
            assert_true(shared->requests <= requests);
            assert_int_equal(shared->pieces, wavefronts);
        }
    }
}

// Makes the program's next launch, and compares its counts and its output with the H200's.
static void expect(MeasuredProgram *program, const char *kernel, Dim3 grid, Dim3 block,
                   KernelArgs arguments) {
    Inspection inspection = launch(program->forms, kernel, grid, block, arguments);
    assert_true(inspection.used_debug_form);
    assert_int_equal(inspection.findings.count, 0);
    assert_counts(&inspection.counts.work, kernel, strsep(&program->next_row, "\n"));
    inspection_free(&inspection);

    const char *printed_hash = strchr(strsep(&program->next_line, "\n"), ' ');
    assert_int_equal(hash_of(program->forms, arguments.pointers[0]),
                     strtoul(printed_hash, NULL, 16));
}

static Dim3 row_of(int count) {
    return (Dim3){count, 1, 1};
}

TEST(banks) {
    MeasuredProgram program = program_open("banks");
    const char *const kernels[] = {"pickIf", "pickI6float2", "pickI6float4"};
    const int strides[] = {0, 1, 2, 3, 8, 32, 33};
    for (int i = 0; i < COUNT_OF(kernels); i++) {
        int floats_each = 1 << i;
        uint64_t in = filled(program.forms, FLOAT, 33 * 32 * floats_each, 1, 17);
        uint64_t out = filled(program.forms, FLOAT, 32 * floats_each, 2, 17);
        for (int j = 0; j < COUNT_OF(strides); j++)
            expect(&program, kernels[i], row_of(1), row_of(32),
                   (KernelArgs){.pointers = {out, in}, .numbers = {strides[j]}});
    }
    program_close(&program);
}

TEST(matmul) {
    MeasuredProgram program = program_open("matmul");
    const char *const kernels[] = {"naive", "swapped", "tiled"};
    const struct {
        int m, k, n;
    } shapes[] = {{80, 48, 128}, {100, 70, 50}};
    const Dim3 block = {16, 16, 1};
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        int m = shapes[i].m;
        int k = shapes[i].k;
        int n = shapes[i].n;
        uint64_t a = filled(program.forms, FLOAT, m * k, 1, 17);
        uint64_t b = filled(program.forms, FLOAT, k * n, 2, 17);
        for (int j = 0; j < COUNT_OF(kernels); j++) {
            uint64_t c = filled(program.forms, FLOAT, m * n, 3, 17);
            expect(&program, kernels[j], dim3_cover((Dim3){n, m, 1}, block), block,
                   (KernelArgs){.pointers = {c, a, b}, .numbers = {m, k, n}});
        }
    }
    program_close(&program);
}

TEST(picture) {
    MeasuredProgram program = program_open("picture");
    const Dim3 size = {76, 62, 1};
    const Dim3 blocks[] = {{16, 16, 1}, {32, 8, 1}, {8, 32, 1}, {5, 7, 1}};
    uint64_t in = filled(program.forms, BYTE, size.x * size.y, 1, 256);
    for (int i = 0; i < COUNT_OF(blocks); i++) {
        uint64_t out = filled(program.forms, BYTE, size.x * size.y, 2, 17);
        expect(&program, "brighten", dim3_cover(size, blocks[i]), blocks[i],
               (KernelArgs){.pointers = {out, in}, .numbers = {size.x, size.y}});
    }
    program_close(&program);
}

TEST(reduce) {
    MeasuredProgram program = program_open("reduce");
    const char *const kernels[] = {"treeILi0", "treeILi1", "treeILi2", "shuffled"};
    uint64_t in = filled(program.forms, INT, 8 * 256, 1, 17);
    for (int i = 0; i < COUNT_OF(kernels); i++) {
        uint64_t sums = filled(program.forms, INT, 8, 0, 1);
        expect(&program, kernels[i], row_of(8), row_of(256), (KernelArgs){.pointers = {sums, in}});
    }
    program_close(&program);
}

TEST(stride) {
    MeasuredProgram program = program_open("stride");
    const struct {
        int stride, offset;
    } cases[] = {{1, 0}, {1, 1}, {2, 0}, {3, 0}, {8, 0}, {32, 0}, {0, 5}};
    uint64_t in = filled(program.forms, FLOAT, 32032, 1, 17);
    uint64_t out = filled(program.forms, FLOAT, 1000, 2, 17);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        KernelArgs arguments = {
            .pointers = {out, in},
            .numbers = {1000, cases[i].stride, cases[i].offset},
        };
        expect(&program, "gather", row_of(4), row_of(256), arguments);
    }
    program_close(&program);
}

TEST(transpose) {
    MeasuredProgram program = program_open("transpose");
    const char *const kernels[] = {"direct", "stagedILi0", "stagedILi1"};
    uint64_t in = filled(program.forms, FLOAT, 128 * 128, 1, 17);
    for (int i = 0; i < COUNT_OF(kernels); i++) {
        uint64_t out = filled(program.forms, FLOAT, 128 * 128, 2, 17);
        expect(&program, kernels[i], (Dim3){4, 4, 1}, (Dim3){32, 32, 1},
               (KernelArgs){.pointers = {out, in}, .numbers = {128}});
    }
    program_close(&program);
}

// Reads a request from a row's last fields: "load" or "store", the bytes that each lane moves, and
// the element of each lane. An idle lane has the element -1.
static WarpRequest read_request(char *fields) {
    const char *access = fields + strlen("\t");
    char *rest = strchr(access, '\t');
    WarpRequest request = {.is_load = strncmp(access, "load", strlen("load")) == 0};
    request.width = (uint32_t)take_number(&rest);

    for (int lane = 0; lane < WARP_SIZE; lane++) {
        long element = take_number(&rest);
        if (element >= 0)
            request.lanes |= (SimLanes)1 << lane;
        request.addresses[lane] = (uint64_t)element * request.width;
    }
    return request;
}

TEST(wide_accesses_take_the_passes_that_an_h200_took) {
    char *table = read_whole(TESTS_SOURCE, "analysis/wide_banks.tsv");
    char *rows = strchr(table, '\n') + 1;
    int row_count = 0;
    while (*rows) {
        char *row = strsep(&rows, "\n");
        long wavefronts = take_number(&row);
        long conflicts = take_number(&row);
        WarpRequest request = read_request(row);

        RequestCost cost = request_wavefronts(&request, NULL);
        assert_int_equal(cost.pieces, wavefronts);
        assert_int_equal(cost.pieces - cost.ideal, conflicts);
        row_count++;
    }
    assert_int_equal(row_count, 320);
    free(table);
}

// Checks that the first finding is the one that the program's FAULT comments mark, and that no error
// is of another kind. A second comment marks the finding's other line.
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
        // The line of an invalid launch is in the host's code, which does not run here.
        if (finding->kind != FINDING_INVALID_LAUNCH)
            assert_int_equal(marks ? finding->other.line : finding->location.line, line);
        marks++;
    }
    assert_true(marks > 0 && finding_is_error(finding));
    for (int i = 1; i < findings->count; i++)
        assert_true(!finding_is_error(&findings->items[i]) ||
                    findings->items[i].kind == finding->kind);
    free(source);
}

// The arguments of a faulty kernel: arrays of so many ints, and a number. With no `output` it is
// given a pointer of the host's, and with no `input` it has only one array.
typedef struct {
    int output, input, number;
} FaultyArgs;

static void expect_bug(const char *name, const char *kernel, int blocks, Dim3 block,
                       FaultyArgs given) {
    Forms *forms = forms_open(name);
    KernelArgs arguments = {.pointers = {(uintptr_t)forms}, .numbers = {given.number}};
    if (given.output)
        arguments.pointers[0] = filled(forms, INT, given.output, 2, 17);
    if (given.input)
        arguments.pointers[1] = filled(forms, INT, given.input, 1, 17);

    Inspection inspection = launch(forms, kernel, row_of(blocks), block, arguments);
    assert_finds(name, &inspection.findings);
    inspection_free(&inspection);
    forms_close(forms);
}

TEST(each_bug_is_found_at_its_line) {
    expect_bug("block_too_large", "number", 1, (Dim3){64, 64, 1}, (FaultyArgs){.output = 4096});
    expect_bug("host_pointer", "clear", 1, row_of(32), (FaultyArgs){0});
    expect_bug("lost_update", "count", 4, row_of(64), (FaultyArgs){.output = 17, .input = 256});
    expect_bug("no_barrier_after_load", "flip", 1, row_of(128), (FaultyArgs){.output = 128, .input = 128});
    expect_bug("no_barrier_after_use", "sums", 1, row_of(64), (FaultyArgs){.output = 64, .input = 256, .number = 4});
    expect_bug("no_guard", "number", 4, row_of(256), (FaultyArgs){.output = 1000});
    expect_bug("return_before_load", "total", 1, row_of(64), (FaultyArgs){.output = 50, .input = 50, .number = 50});
    expect_bug("split_barrier", "halves", 1, row_of(64), (FaultyArgs){.output = 64, .input = 64});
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
