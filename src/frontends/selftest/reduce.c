// Checks the kernels of isamin, which finds the first element of the least magnitude among every
// incx-th element of a vector. The reference is a plain scan, and on a GPU it is cuBLAS too.
//
// Each test case is one launch. selftest_begin gives each of its buffers a copy in `test->host`,
// and selftest_launch uploads those, runs the kernel and downloads them again.
#include "device/cublas.h"
#include "frontends/selftest/checks.h"

#include <math.h>

enum { X_BUFFER = 0, RESULT_BUFFER = 3 }; // among the reduce scene's buffers
enum { INCX_PARAM };                      // its one parameter

// The kinds of vector that are tried.
typedef enum { RANDOM, TIES, LAST_WINS, ALL_INFINITE, SOME_NAN, ALL_NAN } VectorContents;

static const char *const contents_names[] = {
    [RANDOM] = "random",
    [TIES] = "ties",
    [LAST_WINS] = "the last is least",
    [ALL_INFINITE] = "all infinite",
    [SOME_NAN] = "some NaN",
    [ALL_NAN] = "all NaN",
};

enum { TIED_MAGNITUDES = 40 }; // so few that a long vector has many elements of each

// A vector of this length has more elements than the grid covers in one iteration of its loop.
enum { LONG_LENGTH = 1100001 };

// Turns a random number from -1 to 1 into a NaN. But one time in ten it stays as it is, and one
// time in ten it becomes infinite.
static float mostly_nan(float random) {
    if (random > 0.8F)
        return random;
    return random > 0.6F ? INFINITY : NAN;
}

static float next_element(Selftest *test, VectorContents contents, bool is_last) {
    float random = selftest_random(test);
    switch (contents) {
    case RANDOM: return random;
    case TIES: return copysignf(1 + floorf(TIED_MAGNITUDES * fabsf(random)), random);
    case LAST_WINS: return is_last ? -0.0F : 2 + random;
    case ALL_INFINITE: return copysignf(INFINITY, random);
    case SOME_NAN: return mostly_nan(random);
    default: return NAN;
    }
}

// The elements that incx skips are zero, so they would be the least if a kernel read them.
static void fill_vector(Selftest *test, int n, int incx, VectorContents contents) {
    float *x = test->host[X_BUFFER];
    memset(x, 0, plan_buffer_bytes(&test->run.plan.buffers[X_BUFFER]));
    for (int i = 0; i < n; i++)
        x[i * incx] = next_element(test, contents, i == n - 1);
}

// Returns the right answer, counting from 0. A NaN never wins, and with no finite element it is 0.
static int index_of_least(const float *x, int n, int incx) {
    int index = 0;
    float least = INFINITY;
    for (int i = 0; i < n; i++)
        if (fabsf(x[i * incx]) < least) {
            least = fabsf(x[i * incx]);
            index = i;
        }
    return index;
}

static void compare_with_cublas(Selftest *test, Cublas *cublas, int n, int incx, int got) {
    text_append(&test->test_case->name, ", and against cuBLAS");
    Error error;
    int index;
    if (!cublas_isamin(cublas, n, test->run.buffers[X_BUFFER], incx, &index, &error))
        selftest_fail(test, "%s", error.message);
    else if (index != got + 1)
        selftest_fail(test, "the index is %d from 0, and cuBLAS's is %d from 1", got, index);
}

// Checks one launch. `cublas` is NULL if there is none to compare with.
static void check_case(Selftest *test, Cublas *cublas, const Settings *settings,
                       VectorContents contents) {
    int n = settings->size.x;
    int incx = settings->params[INCX_PARAM];
    Plan plan = settings_plan(settings);

    Text name = text_format("%s, %s", selftest_name(settings).s, contents_names[contents]);
    selftest_begin(test, &plan, name);
    fill_vector(test, n, incx, contents);
    int wanted = index_of_least(test->host[X_BUFFER], n, incx);

    if (selftest_launch(test)) {
        int got = *(const int *)test->host[RESULT_BUFFER];
        if (got != wanted)
            selftest_fail(test, "the index is %d, not %d", got, wanted);

        bool has_nan = contents == SOME_NAN || contents == ALL_NAN; // BLAS leaves this undefined
        if (cublas && !has_nan)
            compare_with_cublas(test, cublas, n, incx, got);
    }
    selftest_end(test);
}

// Checks a block with one element, with one too few to fill it, and with one too many for 35
// blocks.
static void check_block(Selftest *test, Cublas *cublas, Settings settings, int block) {
    const struct {
        int length, incx;
        VectorContents contents;
    } cases[] = {{1, 1, TIES}, {block - 1, 2, LAST_WINS}, {35 * block + 1, 3, TIES}};

    settings.block.x = block;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        settings.size.x = cases[i].length;
        settings.params[INCX_PARAM] = cases[i].incx;
        check_case(test, cublas, &settings, cases[i].contents);
    }
}

static void check_kernel(Selftest *test, Cublas *cublas, int kernel) {
    Settings settings = settings_default(&reduce_scene);
    settings.kernel = kernel;
    for (int block = WARP_SIZE; block <= SIM_MOST_BLOCK_THREADS; block *= 2)
        check_block(test, cublas, settings, block);

    // Every kind of vector is tried with gaps between its elements.
    settings.block.x = 64;
    settings.size.x = 333;
    settings.params[INCX_PARAM] = 3;
    for (VectorContents contents = RANDOM; contents <= ALL_NAN; contents++)
        check_case(test, cublas, &settings, contents);

    // A few are tried with no gaps too.
    settings.params[INCX_PARAM] = 1;
    check_case(test, cublas, &settings, TIES);
    check_case(test, cublas, &settings, ALL_NAN);
    settings.size.x = LONG_LENGTH;
    check_case(test, cublas, &settings, LAST_WINS);
}

void check_reduce(Selftest *test) {
    Cublas *cublas = test->device->is_gpu ? cublas_open(&(Error){0}) : NULL;
    for (int kernel = 0; reduce_scene.kernels[kernel]; kernel++)
        check_kernel(test, cublas, kernel);
    cublas_close(cublas);
}
