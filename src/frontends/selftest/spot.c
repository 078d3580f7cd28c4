// A benchmark's run is too large to check whole, but a fast kernel that is wrong is worth nothing.
// So this file checks *spots*: the first and the last element of the output, and some hundreds
// between. Each is worked out again on the host, from the inputs that the device itself used.
#include "base/half.h"
#include "frontends/selftest/reference.h"
#include "frontends/selftest/selftest.h"
#include "ui/scenes/matmul/matmul.h"
#include "ui/scenes/scenes.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_SPOTS = 500 };

// In the scenes other than matmul, the inputs are the first buffers, and the output is the last.
enum { FIRST_INPUT, SECOND_INPUT };

// A finished run, with a copy of each of its buffers on the host.
typedef struct {
    const Plan *plan;
    Dim3 size; // as the settings have it
    int output;
    void *host[PLAN_MOST_BUFFERS];
} DownloadedRun;

static const void *host_element(const DownloadedRun *run, int buffer, int64_t index) {
    assert(run->host[buffer]);
    return (const char *)run->host[buffer] + index * run->plan->buffers[buffer].element_bytes;
}

static bool has_floats(const DownloadedRun *run, int buffer) {
    return run->plan->buffers[buffer].element_bytes == sizeof(float);
}

// Returns an element of a buffer of floats or halves.
static double number_at(const DownloadedRun *run, int buffer, int64_t index) {
    const void *element = host_element(run, buffer, index);
    if (has_floats(run, buffer))
        return *(const float *)element;
    return half_to_float(*(const uint16_t *)element);
}

static bool is_right_product(const DownloadedRun *run, int64_t index) {
    int64_t k = run->size.y;
    int64_t n = run->size.z;
    int64_t row = index / n;
    int64_t col = index % n;
    double sum = 0;
    double magnitude = 0;
    for (int64_t i = 0; i < k; i++) {
        double term = number_at(run, MATMUL_A, row * k + i) * number_at(run, MATMUL_B, i * n + col);
        sum += term;
        magnitude += fabs(term);
    }

    // Errors from rounding to nearest mostly cancel, so for floats the tolerance grows as sqrt(k).
    // Tensor cores truncate, so their errors add up, and for halves it grows as k.
    double roundings = has_floats(run, MATMUL_A) ? 4 * sqrt((double)k) : (double)k;
    double tolerance = roundings * FLT_EPSILON * magnitude;
    return reference_is_near(number_at(run, MATMUL_C, index), sum, tolerance);
}

static bool is_right_sum(const DownloadedRun *run, int64_t index) {
    double sum = number_at(run, FIRST_INPUT, index) + number_at(run, SECOND_INPUT, index);
    return number_at(run, run->output, index) == (float)sum;
}

static bool is_right_transpose(const DownloadedRun *run, int64_t index) {
    int64_t input_row = index % run->size.y;
    int64_t input_col = index / run->size.y;
    return number_at(run, run->output, index) ==
           number_at(run, FIRST_INPUT, input_row * run->size.x + input_col);
}

static bool is_right_color(const DownloadedRun *run, int64_t index) {
    uint32_t color = *(const uint32_t *)host_element(run, run->output, index);
    return reference_is_hsl(color, (float)number_at(run, FIRST_INPUT, index));
}

// Whether the output's one element is the index of the first input that has the least magnitude.
static bool is_right_isamin(const DownloadedRun *run) {
    int least = 0;
    for (int i = 1; i < run->size.x; i++)
        if (fabs(number_at(run, FIRST_INPUT, i)) < fabs(number_at(run, FIRST_INPUT, least)))
            least = i;
    return *(const int *)host_element(run, run->output, 0) == least;
}

static bool is_right(const DownloadedRun *run, const Scene *scene, int64_t index) {
    if (scene == &matmul_scene)
        return is_right_product(run, index);
    if (scene == &vector_scene)
        return is_right_sum(run, index);
    if (scene == &transpose_scene)
        return is_right_transpose(run, index);
    if (scene == &color_scene)
        return is_right_color(run, index);
    return is_right_isamin(run);
}

// Returns the index of a spot, in an output that has this many cells.
static int64_t place_spot(int spot, int64_t cells) {
    if (spot == 0)
        return 0;
    if (spot == 1)
        return cells - 1;
    return reference_scramble((uint32_t)spot, 0) % cells;
}

static bool check_spots(const DownloadedRun *run, const Scene *scene, Error *error) {
    const PlanBuffer *output = &run->plan->buffers[run->output];
    int64_t cells = plan_buffer_cells(output);
    for (int spot = 0; spot < MIN(MOST_SPOTS, cells); spot++) {
        int64_t index = place_spot(spot, cells);
        if (!is_right(run, scene, index))
            return error_set(error, ERROR_FAULT, "element %s of %s is wrong",
                             text_count((uint64_t)index).s, output->name);
    }
    return true;
}

// Copies each buffer into new memory on the host. The caller frees that, after a failure too.
static bool download_buffers(const Run *run, void **host, Error *error) {
    for (int i = 0; i < run->plan.buffer_count; i++) {
        host[i] = memory_alloc(run->sizes[i], 1);
        if (!device_download(run->device, host[i], run->buffers[i], run->sizes[i], error))
            return false;
    }
    return true;
}

// Checks the spots of a finished run, and fails if one is wrong. The *scene* (the subject) must be
// matmul, vector, transpose, color, or reduce over every element.
bool selftest_spot_check(const Run *run, const Settings *settings, Error *error) {
    DownloadedRun downloaded = {
        .plan = &run->plan,
        .size = settings->size,
        .output = run->plan.buffer_count - 1,
    };
    bool are_right = download_buffers(run, downloaded.host, error) &&
                     check_spots(&downloaded, settings->scene, error);

    for (int i = 0; i < run->plan.buffer_count; i++)
        free(downloaded.host[i]);
    return are_right;
}
