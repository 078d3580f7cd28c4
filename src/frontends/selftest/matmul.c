// Checks the matmul kernels against sums in double precision, and the kernel that fills their
// inputs.
#include "ui/scenes/matmul/matmul.h"
#include "base/half.h"
#include "device/gpu.h"
#include "frontends/selftest/trial.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { A, B, C };

static void compare_product(Selftest *test, const float *a, const float *b, Dim3 size) {
    size_t m = (size_t)size.x;
    size_t k = (size_t)size.y;
    size_t n = (size_t)size.z;
    const float *c = test->host[C];
    for (size_t row = 0; row < m; row++)
        for (size_t col = 0; col < n; col++) {
            double sum = 0;
            double magnitude = 0;
            for (size_t i = 0; i < k; i++) {
                sum += (double)a[row * k + i] * b[i * n + col];
                magnitude += fabs((double)a[row * k + i] * b[i * n + col]);
            }
            // The tolerance is the largest error that k roundings can add up to.
            if (!selftest_near(c[row * n + col], sum, (double)k * FLT_EPSILON * magnitude))
                selftest_fail(test, "C[row %zu][col %zu] is %.9g, not %.9g", row, col,
                              c[row * n + col], sum);
        }
}

// Fills an input with random floats or halves. Returns the values as floats, which the caller
// frees.
static float *fill_input(Selftest *test, int buffer) {
    const PlanBuffer *planned = &test->run.plan.buffers[buffer];
    float *values = memory_alloc((size_t)dim3_volume(planned->size), sizeof *values);
    for (int64_t i = 0; i < dim3_volume(planned->size); i++) {
        if (planned->element_bytes == sizeof(float))
            values[i] = ((float *)test->host[buffer])[i] = selftest_random(test);
        else
            values[i] = half_to_float(((uint16_t *)test->host[buffer])[i] =
                                          half_from_float(selftest_random(test)));
    }
    return values;
}

static void check_product(Selftest *test, Settings settings, Dim3 size) {
    settings.size = (Dim3){MAX(size.x, 1), MAX(size.y, 1), MAX(size.z, 1)};
    Plan plan = settings_plan(&settings);
    selftest_begin(test, &plan, selftest_name(&settings));
    float *a = fill_input(test, A);
    float *b = fill_input(test, B);
    if (selftest_launch(test))
        compare_product(test, a, b, settings.size);
    free(a);
    free(b);
    selftest_end(test);
}

// Checks a rung at sizes whose rows allow vector loads, and at sizes whose rows do not. The last
// size has enough blocks for the widest tiles.
static void check_rung(Selftest *test, Settings settings) {
    static const Dim3 sizes[] = {{1, 1, 1},      {1, 8, 8},       {127, 7, 129},
                                 {128, 32, 128}, {129, 200, 136}, {33, 36, 68},
                                 {131, 72, 63},  {37, 53, 40},    {16257, 20, 12}};
    bool has_two_tiles = settings.kernel > MATMUL_COARSENED && !matmul_takes_halves(&settings);
    for (int i = 0; i < COUNT_OF(sizes) - !has_two_tiles; i++)
        check_product(test, settings, sizes[i]);
    if (test->device->is_gpu)
        check_product(test, settings, (Dim3){2100, 136, 2056});
}

static void check_block(Selftest *test, Settings settings, Dim3 block) {
    settings.block = block;
    int x = MIN(block.x, 64);
    int y = MIN(block.y, 64);
    const Dim3 sizes[] = {{1, 1, 1},    {y - 1, x + 1, x},
                          {y, x, x},    {y + 1, x - 1, x + 1},
                          {37, 53, 41}, {2 * y + 3, 3 * x + 1, x - 1}};
    for (int i = dim3_volume(block) == 1; i < COUNT_OF(sizes); i++)
        check_product(test, settings, sizes[i]);
}

static double reference_fill(const Launch *launch, int row, int col) {
    const LaunchArg *args = launch->args;
    uint32_t mix =
        selftest_scramble((uint32_t)(row * args[2].whole + col), (uint32_t)args[6].whole);
    double turns = (double)row * args[3].real + (double)col * args[4].real + args[5].real;
    return fmin(fmax(1 + 1.4 * sin(M_PI * turns) + (mix >> 8) / 8388608.0, 0), 4);
}

static void check_fill(Selftest *test, Dim3 size, Values values, bool in_halves) {
    Settings settings = {
        .scene = &matmul_scene,
        .kernel = in_halves ? MATMUL_TENSOR : MATMUL_NAIVE,
        .block = {16, 16, 1},
        .size = size,
        .values = values,
        .milliseconds = 1250,
    };
    Plan plan = settings_plan(&settings);
    plan.launch_count = plan.buffer_count = 1;
    selftest_begin(test, &plan,
                   text_format("%d by %d, %s", size.x, size.y, values ? "real" : "whole"));
    bool launched = selftest_launch(test);
    for (int i = 0; launched && i < size.x * size.y; i++) {
        float got = in_halves ? half_to_float(((const uint16_t *)test->host[A])[i])
                              : ((const float *)test->host[A])[i];
        double wanted = reference_fill(&plan.launches[0], i / size.y, i % size.y);
        if (!selftest_near(got, wanted,
                           !values     ? 0.5001
                           : in_halves ? 1.1e-3
                                       : 1e-4) ||
            (!values && got != floorf(got)))
            selftest_fail(test, "element %d is %g, from %g", i, got, wanted);
    }
    selftest_end(test);
}

void check_matmul(Selftest *test) {
    static const Dim3 blocks[] = {{1, 1, 1},  {2, 2, 1},  {5, 7, 1},    {16, 16, 1},
                                  {32, 8, 1}, {8, 32, 1}, {1024, 1, 1}, {32, 32, 1}};
    for (int kernel = 0; matmul_scene.kernels[kernel]; kernel++) {
        Settings settings = {.scene = &matmul_scene, .kernel = kernel, .block = {16, 16, 1}};
        bool is_tiled = settings_are_tiled(&settings);
        if (test->device->is_gpu && matmul_is_rung(&settings) &&
            !gpu_can_run(test->device, matmul_rung_launch(&settings).kernel))
            continue;
        if (matmul_is_rung(&settings))
            check_rung(test, settings);
        else
            for (int i = 0; i < (is_tiled ? SCENE_WIDEST_TILE : COUNT_OF(blocks)); i++)
                check_block(test, settings, is_tiled ? (Dim3){i + 1, i + 1, 1} : blocks[i]);
        // This size is large enough for device_run to split the launch into several pieces.
        check_product(test, settings,
                      test->device->is_gpu ? (Dim3){997, 401, 503} : (Dim3){199, 101, 127});
    }
    static const Dim3 sizes[] = {{1, 1, 1}, {7, 31, 1}, {8, 32, 1}, {9, 33, 1}, {83, 47, 1}};
    for (int i = 0; i < 2 * COUNT_OF(sizes); i++) {
        check_fill(test, sizes[i / 2], VALUES_WHOLE, i % 2);
        check_fill(test, sizes[i / 2], VALUES_REAL, i % 2);
    }
}
