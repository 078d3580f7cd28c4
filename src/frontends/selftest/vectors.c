// Checks the kernels of vector, matvec, stride and transpose, and those that fill their inputs.
#include "frontends/selftest/trial.h"

#include <float.h>
#include <math.h>

// Starts a case with random floats in its inputs. False if the scene can't take the settings.
static bool begin(Selftest *test, const Settings *settings, Plan *plan) {
    if (!settings_check(settings, &(Error){0}))
        return false;
    *plan = settings_plan(settings);
    selftest_begin(test, plan, selftest_name(settings));
    for (int buffer = 0; buffer < plan_output(plan); buffer++)
        for (int64_t i = 0; i < plan_buffer_cells(&plan->buffers[buffer]); i++)
            ((float *)test->host[buffer])[i] = selftest_random(test);
    return true;
}

// Returns the expected value of one output element, and sets the tolerance for it.
typedef double (*Reference)(const Settings *settings, float *const *inputs, int index,
                            double *tolerance);

static void check_launch(Selftest *test, const Settings *settings, Reference reference) {
    Plan plan;
    if (!begin(test, settings, &plan))
        return;
    const PlanBuffer *output = &plan.buffers[plan_output(&plan)];
    float *const inputs[] = {test->host[0], test->host[1]};
    bool launched = selftest_launch(test);
    for (int i = 0; launched && i < plan_buffer_cells(output); i++) {
        double tolerance = 0;
        double wanted = reference(settings, inputs, i, &tolerance);
        float got = ((const float *)test->host[plan_output(&plan)])[i];
        if (!selftest_near(got, wanted, tolerance))
            selftest_fail(test, "element %d of %s is %.9g, not %.9g", i, output->name, got, wanted);
    }
    selftest_end(test);
}

static void check_scene(Selftest *test, Settings settings, const Dim3 *blocks, const Dim3 *sizes,
                        Reference reference) {
    for (settings.kernel = 0; settings.scene->kernels[settings.kernel]; settings.kernel++)
        for (const Dim3 *block = blocks; block->x; block++)
            for (const Dim3 *size = sizes; size->x; size++) {
                if (block != blocks && settings_have_own_block(&settings))
                    break;
                settings.block = *block;
                settings.size = *size;
                check_launch(test, &settings, reference);
            }
}

static double sum_of(const Settings *settings, float *const *inputs, int index, double *tolerance) {
    (void)settings, (void)tolerance;
    return inputs[0][index] + inputs[1][index];
}

static double row_times_vector(const Settings *settings, float *const *inputs, int row,
                               double *tolerance) {
    int n = settings->size.y;
    double sum = 0;
    for (int col = 0; col < n; col++) {
        double product = (double)inputs[0][row * n + col] * inputs[1][col];
        sum += product;
        *tolerance += (n + 5.0) * FLT_EPSILON * fabs(product);
    }
    return sum;
}

static double strided(const Settings *settings, float *const *inputs, int index,
                      double *tolerance) {
    (void)tolerance;
    int place =
        // In the shared kernel, every block reads the same tile.
        settings->kernel ? index % settings->block.x : index;
    return inputs[0][place * settings->params[0] + settings->params[1]];
}

static double transposed(const Settings *settings, float *const *inputs, int index,
                         double *tolerance) {
    (void)tolerance;
    return inputs[0][index % settings->size.y * settings->size.x + index / settings->size.y];
}

static void check_numbers(Selftest *test, int length) {
    Settings settings = settings_default(&reduce_scene);
    settings.size.x = length;
    Plan plan = settings_plan(&settings);
    plan.launch_count = plan.buffer_count = 1;
    plan.followers = 0;
    selftest_begin(test, &plan, text_format("length %d", length));
    bool launched = selftest_launch(test);
    for (int i = 0; launched && i < length; i++) {
        uint32_t mix = selftest_scramble((uint32_t)i, (uint32_t)plan.launches[0].args[2].whole);
        float got = ((const float *)test->host[0])[i];
        if (!selftest_near(got, (mix & 128 ? -1.0 : 1.0) * (10 + (mix >> 8) % 90), 0))
            selftest_fail(test, "element %d is %g", i, got);
    }
    selftest_end(test);
}

void check_vectors(Selftest *test) {
    static const Dim3 rows[] = {{1, 1, 1}, {33, 1, 1}, {96, 1, 1}, {1024, 1, 1}, {0}};
    static const Dim3 lengths[] = {{1, 1, 1}, {95, 1, 1}, {96, 1, 1}, {4099, 1, 1}, {0}};
    static const Dim3 matrices[] = {{1, 1, 1}, {31, 33, 1}, {64, 32, 1}, {97, 130, 1}, {0}};
    check_scene(test, settings_default(&vector_scene), rows, lengths, sum_of);
    check_scene(test, settings_default(&matvec_scene), rows, matrices, row_times_vector);
    Settings stride = settings_default(&stride_scene);
    static const int params[][MOST_SCENE_PARAMS] = {{0, 5}, {1, 0}, {3, 1}, {33, 7}};
    for (int i = 0; i < COUNT_OF(params); i++) {
        memcpy(stride.params, params[i], sizeof stride.params);
        check_scene(test, stride, rows + 1, (const Dim3[]){{1, 1, 1}, {1100, 1, 1}, {0}}, strided);
    }
    Dim3 tiles[SCENE_WIDEST_TILE + 2] = {{32, 8, 1}};
    for (int i = 1; i <= SCENE_WIDEST_TILE; i++)
        tiles[i] = (Dim3){i, i, 1};
    check_scene(test, settings_default(&transpose_scene), tiles, matrices + 3, transposed);
    check_scene(test, settings_default(&transpose_scene), tiles + SCENE_WIDEST_TILE,
                (const Dim3[]){matrices[0], matrices[1], matrices[2], {0}}, transposed);
    check_numbers(test, 1);
    check_numbers(test, 257);
}
