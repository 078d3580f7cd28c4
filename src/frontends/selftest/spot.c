// Checks the result of a large run, at its two ends and at some places between.
#include "base/half.h"
#include "frontends/selftest/selftest.h"
#include "frontends/selftest/trial.h"
#include "ui/scenes/scenes.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { SPOTS = 500 };

typedef struct {
    const Plan *plan;
    Dim3 size;
    void *host[PLAN_MOST_BUFFERS];
} Result;

static const void *cell_at(const Result *result, int buffer, int64_t index) {
    assert(result->host[buffer]);
    return (const char *)result->host[buffer] + index * result->plan->buffers[buffer].element_bytes;
}

static double value_at(const Result *result, int buffer, int64_t index) {
    const void *cell = cell_at(result, buffer, index);
    return result->plan->buffers[buffer].element_bytes == sizeof(float)
               ? *(const float *)cell
               : half_to_float(*(const uint16_t *)cell);
}

// Checks one element of a matrix product. Round-to-nearest errors mostly cancel, so for floats the
// tolerance grows as sqrt(k). Tensor cores truncate, so their errors add up and it grows as k.
static bool is_product(const Result *result, int64_t index) {
    int64_t k = result->size.y;
    int64_t n = result->size.z;
    double sum = 0;
    double magnitude = 0;
    for (int64_t i = 0; i < k; i++) {
        double product =
            value_at(result, 0, index / n * k + i) * value_at(result, 1, i * n + index % n);
        sum += product;
        magnitude += fabs(product);
    }
    double roundings =
        result->plan->buffers[0].element_bytes == sizeof(float) ? 4 * sqrt((double)k) : (double)k;
    return selftest_near(value_at(result, 2, index), sum, roundings * FLT_EPSILON * magnitude);
}

static bool is_least(const Result *result) {
    int least = 0;
    for (int i = 1; i < result->size.x; i++)
        least = fabs(value_at(result, 0, i)) < fabs(value_at(result, 0, least)) ? i : least;
    return *(const int *)cell_at(result, result->plan->buffer_count - 1, 0) == least;
}

static bool is_right(const Result *result, const Scene *scene, int64_t index) {
    Dim3 size = result->size;
    if (scene == &matmul_scene)
        return is_product(result, index);
    if (scene == &vector_scene)
        return value_at(result, 2, index) ==
               (float)(value_at(result, 0, index) + value_at(result, 1, index));
    if (scene == &transpose_scene)
        return value_at(result, 1, index) ==
               value_at(result, 0, index % size.y * size.x + index / size.y);
    if (scene == &color_scene)
        return reference_is_hsl(*(const uint32_t *)cell_at(result, 1, index),
                                (float)value_at(result, 0, index));
    return is_least(result);
}

bool selftest_spot_check(const Run *run, const Settings *settings, Error *error) {
    const Plan *plan = &run->plan;
    Result result = {.plan = plan, .size = settings->size};
    bool fine = true;
    for (int i = 0; fine && i < plan->buffer_count; i++) {
        result.host[i] = memory_alloc(run->sizes[i], 1);
        fine = device_download(run->device, result.host[i], run->buffers[i], run->sizes[i], error);
    }
    const PlanBuffer *output = &plan->buffers[plan->buffer_count - 1];
    int64_t cells = plan_buffer_cells(output);
    for (int spot = 0; fine && spot < MIN(SPOTS, cells); spot++) {
        int64_t index =
            spot < 2 ? spot * (cells - 1) : selftest_scramble((uint32_t)spot, 0) % cells;
        fine = is_right(&result, settings->scene, index) ||
               error_set(error, ERROR_FAULT, "element %s of %s is wrong",
                         text_count((uint64_t)index).s, output->name);
    }
    for (int i = 0; i < plan->buffer_count; i++)
        free(result.host[i]);
    return fine;
}
