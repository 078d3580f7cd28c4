// Checks the matmul kernels against sums in double precision, and the kernels that fill their
// inputs. A size is m, k and n: A has m rows of k, B has k rows of n, and so C has m rows of n.
//
// The first kernels take any block or any width of tile, and are tried with many. The later ones
// are the *rungs* of a ladder of optimisations, and each has a block of its own.
//
// Each test case is one launch. selftest_begin gives each of its buffers a copy in `test->host`,
// and selftest_launch uploads those, runs the kernel and downloads them again.
#include "ui/scenes/matmul/matmul.h"
#include "base/half.h"
#include "device/gpu.h"
#include "frontends/selftest/checks.h"
#include "frontends/selftest/reference.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

// A block is checked at sizes that are made from its sides, which are first cut to this length to
// keep the checks quick.
enum { LONGEST_FOLLOWED_SIDE = 64 };

// These are the places of some arguments of fill_matrix and fill_halves.
enum { FILL_COLS = 2, FILL_PER_ROW, FILL_PER_COL, FILL_PHASE, FILL_SEED };

enum { FILL_MILLISECONDS = 1250 }; // any time but 0 will do, so that the wave has moved

// A filled value may be this far from the reference, if it is rounded to a whole number, a half or
// a float.
#define WHOLE_TOLERANCE 0.5001
#define HALF_TOLERANCE 1.1e-3
#define FLOAT_TOLERANCE 1e-4

// Fills an input with random floats or halves. Returns the values as floats, which the caller
// frees.
static float *fill_input(Selftest *test, int buffer) {
    const PlanBuffer *planned = &test->run.plan.buffers[buffer];
    int64_t count = dim3_volume(planned->size);
    float *values = memory_alloc((size_t)count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = selftest_random(test);

    if (planned->element_bytes == sizeof(float)) {
        memcpy(test->host[buffer], values, (size_t)count * sizeof *values);
        return values;
    }

    uint16_t *halves = test->host[buffer];
    for (int64_t i = 0; i < count; i++) {
        halves[i] = half_from_float(values[i]);
        values[i] = half_to_float(halves[i]);
    }
    return values;
}

static void compare_product(Selftest *test, const float *a, const float *b, Dim3 size) {
    size_t m = (size_t)size.x;
    size_t k = (size_t)size.y;
    size_t n = (size_t)size.z;
    const float *c = test->host[MATMUL_C];
    for (size_t row = 0; row < m; row++)
        for (size_t col = 0; col < n; col++) {
            double sum = 0;
            double magnitude = 0;
            for (size_t i = 0; i < k; i++) {
                double term = (double)a[row * k + i] * b[i * n + col];
                sum += term;
                magnitude += fabs(term);
            }

            // The tolerance is the largest error that k roundings can add up to.
            float got = c[row * n + col];
            if (!reference_is_near(got, sum, (double)k * FLT_EPSILON * magnitude))
                selftest_fail(test, "C[row %zu][col %zu] is %.9g, not %.9g", row, col, got, sum);
        }
}

static void check_product(Selftest *test, Settings settings, Dim3 size) {
    settings.size = selftest_at_least_one(size);
    Plan plan = settings_plan(&settings);

    selftest_begin(test, &plan, selftest_name(&settings));
    float *a = fill_input(test, MATMUL_A);
    float *b = fill_input(test, MATMUL_B);
    if (selftest_launch(test))
        compare_product(test, a, b, settings.size);
    free(a);
    free(b);
    selftest_end(test);
}

// Checks a rung at sizes whose rows allow vector loads, and at sizes whose rows do not.
static void check_rung(Selftest *test, Settings settings) {
    static const Dim3 sizes[] = {
        {1, 1, 1},       {1, 8, 8},    {127, 7, 129}, {128, 32, 128},
        {129, 200, 136}, {33, 36, 68}, {131, 72, 63}, {37, 53, 40},
    };
    for (int i = 0; i < COUNT_OF(sizes); i++)
        check_product(test, settings, sizes[i]);

    // Some rungs change to a wider tile when there are enough blocks, as there are at this size.
    bool has_two_tiles = settings.kernel > MATMUL_COARSENED && !matmul_takes_halves(&settings);
    if (has_two_tiles)
        check_product(test, settings, (Dim3){16257, 20, 12});

    if (test->device->is_gpu)
        check_product(test, settings, (Dim3){2100, 136, 2056});
}

// Checks a block at sizes on each side of its own, and at two of several blocks.
static void check_block(Selftest *test, Settings settings, Dim3 block) {
    settings.block = block;
    if (dim3_volume(block) > 1) // otherwise this size is among those below
        check_product(test, settings, (Dim3){1, 1, 1});

    int x = MIN(block.x, LONGEST_FOLLOWED_SIDE);
    int y = MIN(block.y, LONGEST_FOLLOWED_SIDE);
    check_product(test, settings, (Dim3){y - 1, x + 1, x});
    check_product(test, settings, (Dim3){y, x, x});
    check_product(test, settings, (Dim3){y + 1, x - 1, x + 1});

    check_product(test, settings, (Dim3){37, 53, 41});
    check_product(test, settings, (Dim3){2 * y + 3, 3 * x + 1, x - 1});
}

static void check_kernel(Selftest *test, int kernel) {
    static const Dim3 blocks[] = {
        {1, 1, 1},  {2, 2, 1},  {5, 7, 1},    {16, 16, 1},
        {32, 8, 1}, {8, 32, 1}, {1024, 1, 1}, {32, 32, 1},
    };
    Settings settings = {.scene = &matmul_scene, .kernel = kernel, .block = {16, 16, 1}};
    bool is_gpu = test->device->is_gpu;

    if (matmul_is_rung(&settings)) {
        if (is_gpu && !gpu_can_run(test->device, matmul_rung_launch(&settings).kernel))
            return; // the rung needs a newer GPU
        check_rung(test, settings);
    } else if (settings_are_tiled(&settings)) {
        for (int width = 1; width <= SCENE_WIDEST_TILE; width++)
            check_block(test, settings, (Dim3){width, width, 1});
    } else {
        for (int i = 0; i < COUNT_OF(blocks); i++)
            check_block(test, settings, blocks[i]);
    }

    // This size is large enough for the device to split the launch into several pieces.
    check_product(test, settings, is_gpu ? (Dim3){997, 401, 503} : (Dim3){199, 101, 127});
}

// Returns what kernels/fill_matrix.cu puts in a cell, before rounding: a wave with a grain on it.
static double filled_value(const Launch *launch, int row, int col) {
    const LaunchArg *args = launch->args;
    uint32_t index = (uint32_t)(row * args[FILL_COLS].whole + col);
    double grain = (reference_scramble(index, (uint32_t)args[FILL_SEED].whole) >> 8) * 0x1p-23 - 1;
    double phase = (double)row * args[FILL_PER_ROW].real + (double)col * args[FILL_PER_COL].real +
                   args[FILL_PHASE].real;
    return fmin(fmax(2 + 1.4 * sin(M_PI * phase) + grain, 0), 4);
}

static bool is_right_filling(float got, double wanted, const Settings *settings) {
    if (settings->values == VALUES_WHOLE)
        return got == floorf(got) && reference_is_near(got, wanted, WHOLE_TOLERANCE);
    double tolerance = matmul_takes_halves(settings) ? HALF_TOLERANCE : FLOAT_TOLERANCE;
    return reference_is_near(got, wanted, tolerance);
}

static void compare_filled(Selftest *test, const Settings *settings, const Launch *launch) {
    const uint16_t *halves = test->host[MATMUL_A];
    const float *floats = test->host[MATMUL_A];
    int cols = settings->size.y;
    for (int i = 0; i < settings->size.x * cols; i++) {
        float got = matmul_takes_halves(settings) ? half_to_float(halves[i]) : floats[i];
        double wanted = filled_value(launch, i / cols, i % cols);
        if (!is_right_filling(got, wanted, settings))
            selftest_fail(test, "element %d is %g, from %g", i, got, wanted);
    }
}

// Checks the launch that fills A for a kernel, which decides whether A has floats or halves.
static void check_filling(Selftest *test, int kernel, Dim3 size, Values values) {
    Settings settings = {
        .scene = &matmul_scene,
        .kernel = kernel,
        .block = {16, 16, 1},
        .size = size,
        .values = values,
        .milliseconds = FILL_MILLISECONDS,
    };
    Plan plan = selftest_filling_plan(&settings);

    const char *kind = values == VALUES_WHOLE ? "whole" : "real";
    selftest_begin(test, &plan, text_format("%d by %d, %s", size.x, size.y, kind));
    if (selftest_launch(test))
        compare_filled(test, &settings, &plan.launches[0]);
    selftest_end(test);
}

void check_matmul(Selftest *test) {
    for (int kernel = 0; matmul_scene.kernels[kernel]; kernel++)
        check_kernel(test, kernel);

    static const Dim3 sizes[] = {{1, 1, 1}, {7, 31, 1}, {8, 32, 1}, {9, 33, 1}, {83, 47, 1}};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        check_filling(test, MATMUL_NAIVE, sizes[i], VALUES_WHOLE);
        check_filling(test, MATMUL_NAIVE, sizes[i], VALUES_REAL);
        check_filling(test, MATMUL_TENSOR, sizes[i], VALUES_WHOLE);
        check_filling(test, MATMUL_TENSOR, sizes[i], VALUES_REAL);
    }
}
