// Checks the isamin kernels against a plain scan, and on a GPU against cuBLAS too.
#include "device/cublas.h"
#include "frontends/selftest/trial.h"

#include <math.h>

enum { X, RESULT = 3 };

typedef enum { RANDOM, TIES, LAST_WINS, INFINITIES, SOME_NAN, ALL_NAN } Data;

static const char *const data_names[] = {"random",       "ties",     "the last is least",
                                         "all infinite", "some NaN", "all NaN"};

static float value_for(Selftest *test, Data data, bool is_last) {
    float random = selftest_random(test);
    switch (data) {
    case RANDOM: return random;
    case TIES: return copysignf(1 + floorf(40 * fabsf(random)), random);
    case LAST_WINS: return is_last ? -0.0F : 2 + random;
    case INFINITIES: return copysignf(INFINITY, random);
    case SOME_NAN: return random > 0.8F ? random : random > 0.6F ? INFINITY : NAN;
    default: return NAN;
    }
}

static void compare_with_cublas(Selftest *test, Cublas *cublas, int n, int incx, int got) {
    Error error;
    int index;
    text_append(&test->test_case->name, ", and against cuBLAS");
    if (!cublas_isamin(cublas, n, test->run.buffers[X], incx, &index, &error))
        selftest_fail(test, "%s", error.message);
    else if (index != got + 1)
        selftest_fail(test, "the index is %d from 0, and cuBLAS's is %d from 1", got, index);
}

static void check_case(Selftest *test, Cublas *cublas, Settings settings, Data data) {
    int n = settings.size.x;
    int incx = settings.params[0];
    int wanted = 0;
    Plan plan = settings_plan(&settings);
    selftest_begin(test, &plan,
                   text_format("%s, %s", selftest_name(&settings).s, data_names[data]));
    float *x = test->host[X];
    float least = INFINITY;
    // Zero the elements that incx skips, so that they would be the minimum if the kernel read them.
    memset(x, 0, plan_buffer_bytes(&plan.buffers[X]));
    for (int i = 0; i < n; i++) {
        x[i * incx] = value_for(test, data, i == n - 1);
        wanted = fabsf(x[i * incx]) < least ? i : wanted;
        least = fminf(least, fabsf(x[i * incx]));
    }
    if (selftest_launch(test)) {
        int got = *(const int *)test->host[RESULT];
        if (got != wanted)
            selftest_fail(test, "the index is %d, not %d", got, wanted);
        if (cublas && data < SOME_NAN) // BLAS leaves NaN undefined
            compare_with_cublas(test, cublas, n, incx, got);
    }
    selftest_end(test);
}

void check_reduce(Selftest *test) {
    Cublas *cublas = test->device->is_gpu ? cublas_open(&(Error){0}) : NULL;
    Settings settings = settings_default(&reduce_scene);
    for (settings.kernel = 0; reduce_scene.kernels[settings.kernel]; settings.kernel++) {
        for (int block = WARP_SIZE; block <= 1024; block *= 2) {
            const int lengths[] = {1, block - 1, 35 * block + 1};
            for (int i = 0; i < COUNT_OF(lengths); i++) {
                settings.block.x = block;
                settings.size.x = lengths[i];
                settings.params[0] = 1 + i;
                check_case(test, cublas, settings, i == 1 ? LAST_WINS : TIES);
            }
        }
        settings.block.x = 64;
        settings.size.x = 333;
        for (Data data = RANDOM; data <= ALL_NAN; data++)
            check_case(test, cublas, settings, data);
        settings.params[0] = 1;
        for (Data data = TIES; data <= ALL_NAN; data += ALL_NAN - TIES)
            check_case(test, cublas, settings, data);
        settings.size.x = 1100001; // more elements than the grid covers in one loop iteration
        check_case(test, cublas, settings, LAST_WINS);
    }
    cublas_close(cublas);
}
