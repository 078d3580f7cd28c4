// Helpers that the checks of all the kernels share.
#pragma once

#include "device/run.h"
#include "programs/report/suite.h"
#include "ui/scenes/scenes.h"

// The test of one launch, with a copy of each buffer on the host.
typedef struct {
    Device *device;
    TestSuite *suite;
    uint32_t random;
    TestCase *test_case;
    Run run;
    void *host[PLAN_MOST_BUFFERS];
} Selftest;

// Starts a test case for the plan's main launch. The host's buffers are poisoned with bytes that no
// kernel writes, which as floats are NaN. The caller then fills in the inputs, calls
// selftest_launch, compares the outputs, and calls selftest_end.
void selftest_begin(Selftest *test, const Plan *plan, Text name);
bool selftest_launch(Selftest *test);
void selftest_end(Selftest *test);

// Records a failure, unless the test case has one already. Always returns false.
__attribute__((format(printf, 2, 3))) bool selftest_fail(Selftest *test, const char *format, ...);

// Returns a pseudo-random number from -1 to 1. The sequence is the same in every run.
float selftest_random(Selftest *test);

// The same hash as in kernels/scramble.h, computed on the host.
uint32_t selftest_scramble(uint32_t index, uint32_t seed);

// Returns a name for a test case, such as "size 76x62x1, block 16x16x1".
Text selftest_name(const Settings *settings);

static inline bool selftest_near(double got, double wanted, double tolerance) {
    return got >= wanted - tolerance && got <= wanted + tolerance; // so NaN is never near
}

// Whether `color` is the colour that the HSL kernel should give for `value`.
bool reference_is_hsl(uint32_t color, float value);

void check_index(Selftest *test);
void check_matmul(Selftest *test);
void check_color(Selftest *test);
void check_paint(Selftest *test);
void check_vectors(Selftest *test);
void check_reduce(Selftest *test);
void check_histogram(Selftest *test);
void check_machine(Selftest *test);
