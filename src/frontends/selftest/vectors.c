// Checks the kernels of four simple scenes: vector, matvec, stride and transpose. All four take
// floats and give floats, so one loop serves them, and each needs only a function that says what an
// element of its output should be. This file also checks fill_numbers, which makes their inputs.
//
// Each test case is one launch. selftest_begin gives each of its buffers a copy in `test->host`,
// and selftest_launch uploads those, runs the kernel and downloads them again.
#include "frontends/selftest/checks.h"
#include "frontends/selftest/reference.h"

#include <float.h>
#include <math.h>

enum { STRIDE_PARAM, OFFSET_PARAM };                 // the stride scene's parameters
enum { STRIDE_GLOBAL_KERNEL, STRIDE_SHARED_KERNEL }; // and its kernels

// The reduce scene has fill_numbers make numbers of two digits, with either sign.
enum { LOWEST_NUMBER = 10, HIGHEST_NUMBER = 99, SIGN_BIT = 128 };
enum { FILL_SEED = 2 }; // the place of the seed among that kernel's arguments

// What one element of an output should be.
typedef struct {
    double value;
    double tolerance;
} WantedElement;

// Works out an element of a scene's output from its inputs `a` and `b`. Some scenes have only `a`.
typedef WantedElement (*ElementReference)(const Settings *settings, const float *a, const float *b,
                                          int index);

// Every kernel of a scene is checked with every one of these blocks at every one of these sizes.
// Both lists end with a Dim3 of zeros.
typedef struct {
    const Dim3 *blocks;
    const Dim3 *sizes;
    ElementReference reference;
} SceneCases;

static WantedElement sum_of(const Settings *settings, const float *a, const float *b, int index) {
    (void)settings;
    return (WantedElement){.value = a[index] + b[index]};
}

static WantedElement row_times_vector(const Settings *settings, const float *a, const float *b,
                                      int row) {
    int cols = settings->size.y;
    double roundings = cols + 5.0; // a warp that shares a row adds up its lanes in 5 more steps
    WantedElement wanted = {0};
    for (int col = 0; col < cols; col++) {
        double term = (double)a[row * cols + col] * b[col];
        wanted.value += term;
        wanted.tolerance += roundings * FLT_EPSILON * fabs(term);
    }
    return wanted;
}

static WantedElement strided(const Settings *settings, const float *a, const float *b, int index) {
    (void)b;
    // In the shared kernel, every block reads the same tile.
    int thread = settings->kernel == STRIDE_SHARED_KERNEL ? index % settings->block.x : index;
    int source = thread * settings->params[STRIDE_PARAM] + settings->params[OFFSET_PARAM];
    return (WantedElement){.value = a[source]};
}

static WantedElement transposed(const Settings *settings, const float *a, const float *b,
                                int index) {
    (void)b;
    int input_row = index % settings->size.y;
    int input_col = index / settings->size.y;
    return (WantedElement){.value = a[input_row * settings->size.x + input_col]};
}

static void fill_inputs(Selftest *test, const Plan *plan) {
    for (int buffer = 0; buffer < plan_output(plan); buffer++) {
        float *values = test->host[buffer];
        for (int64_t i = 0; i < plan_buffer_cells(&plan->buffers[buffer]); i++)
            values[i] = selftest_random(test);
    }
}

static void compare_output(Selftest *test, const Settings *settings, const Plan *plan,
                           ElementReference reference) {
    const PlanBuffer *output = &plan->buffers[plan_output(plan)];
    const float *got = test->host[plan_output(plan)];
    for (int i = 0; i < plan_buffer_cells(output); i++) {
        WantedElement wanted = reference(settings, test->host[0], test->host[1], i);
        if (!reference_is_near(got[i], wanted.value, wanted.tolerance))
            selftest_fail(test, "element %d of %s is %.9g, not %.9g", i, output->name, got[i],
                          wanted.value);
    }
}

// Checks one launch, unless its scene does not allow these settings.
static void check_case(Selftest *test, const Settings *settings, ElementReference reference) {
    if (!settings_check(settings, &(Error){0}))
        return;
    Plan plan = settings_plan(settings);

    selftest_begin(test, &plan, selftest_name(settings));
    fill_inputs(test, &plan);
    if (selftest_launch(test))
        compare_output(test, settings, &plan, reference);
    selftest_end(test);
}

static void check_kernel(Selftest *test, Settings settings, SceneCases cases) {
    for (int i = 0; cases.blocks[i].x != 0; i++) {
        for (int j = 0; cases.sizes[j].x != 0; j++) {
            settings.block = cases.blocks[i];
            settings.size = cases.sizes[j];
            check_case(test, &settings, cases.reference);
        }

        // A kernel with a block of its own would only do the same again.
        if (settings_have_own_block(&settings))
            return;
    }
}

static void check_scene(Selftest *test, Settings settings, SceneCases cases) {
    for (int kernel = 0; settings.scene->kernels[kernel]; kernel++) {
        settings.kernel = kernel;
        check_kernel(test, settings, cases);
    }
}

static void check_vector_and_matvec(Selftest *test) {
    static const Dim3 blocks[] = {{1, 1, 1}, {33, 1, 1}, {96, 1, 1}, {1024, 1, 1}, {0}};

    static const Dim3 lengths[] = {{1, 1, 1}, {95, 1, 1}, {96, 1, 1}, {4099, 1, 1}, {0}};
    SceneCases sums = {.blocks = blocks, .sizes = lengths, .reference = sum_of};
    check_scene(test, settings_default(&vector_scene), sums);

    static const Dim3 matrices[] = {{1, 1, 1}, {31, 33, 1}, {64, 32, 1}, {97, 130, 1}, {0}};
    SceneCases products = {.blocks = blocks, .sizes = matrices, .reference = row_times_vector};
    check_scene(test, settings_default(&matvec_scene), products);
}

static void check_stride(Selftest *test, int stride, int offset) {
    static const Dim3 blocks[] = {{33, 1, 1}, {96, 1, 1}, {1024, 1, 1}, {0}};
    static const Dim3 lengths[] = {{1, 1, 1}, {1100, 1, 1}, {0}};
    SceneCases cases = {.blocks = blocks, .sizes = lengths, .reference = strided};

    Settings settings = settings_default(&stride_scene);
    settings.params[STRIDE_PARAM] = stride;
    settings.params[OFFSET_PARAM] = offset;
    check_scene(test, settings, cases);
}

static void check_transpose(Selftest *test) {
    Settings settings = settings_default(&transpose_scene);

    // One matrix is tried with an oblong block, and with every width of tile.
    static const Dim3 large[] = {{97, 130, 1}, {0}};
    Dim3 blocks[SCENE_WIDEST_TILE + 2] = {{32, 8, 1}};
    for (int width = 1; width <= SCENE_WIDEST_TILE; width++)
        blocks[width] = (Dim3){width, width, 1};
    check_scene(test, settings,
                (SceneCases){.blocks = blocks, .sizes = large, .reference = transposed});

    // The others are tried with the widest tile alone.
    static const Dim3 small[] = {{1, 1, 1}, {31, 33, 1}, {64, 32, 1}, {0}};
    static const Dim3 widest[] = {{SCENE_WIDEST_TILE, SCENE_WIDEST_TILE, 1}, {0}};
    check_scene(test, settings,
                (SceneCases){.blocks = widest, .sizes = small, .reference = transposed});
}

static void compare_filled(Selftest *test, int length, uint32_t seed) {
    const float *got = test->host[0];
    for (int i = 0; i < length; i++) {
        uint32_t mix = reference_scramble((uint32_t)i, seed);
        double magnitude = LOWEST_NUMBER + (mix >> 8) % (HIGHEST_NUMBER - LOWEST_NUMBER + 1);
        double wanted = mix & SIGN_BIT ? -magnitude : magnitude;
        if (got[i] != wanted)
            selftest_fail(test, "element %d is %g", i, got[i]);
    }
}

static void check_filling(Selftest *test, int length) {
    Settings settings = settings_default(&reduce_scene);
    settings.size.x = length;
    Plan plan = selftest_filling_plan(&settings);

    selftest_begin(test, &plan, text_format("length %d", length));
    if (selftest_launch(test))
        compare_filled(test, length, (uint32_t)plan.launches[0].args[FILL_SEED].whole);
    selftest_end(test);
}

void check_vectors(Selftest *test) {
    check_vector_and_matvec(test);

    check_stride(test, 0, 5);
    check_stride(test, 1, 0);
    check_stride(test, 3, 1);
    check_stride(test, 33, 7);

    check_transpose(test);

    check_filling(test, 1);
    check_filling(test, 257);
}
