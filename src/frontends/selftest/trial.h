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
} Trial;

// Starts a test case for the plan's main launch. The host's buffers are poisoned with bytes that no
// kernel writes, which as floats are NaN. The caller then fills in the inputs, calls trial_launch,
// compares the outputs, and calls trial_end.
void trial_begin(Trial *trial, const Plan *plan, Text name);
bool trial_launch(Trial *trial);
void trial_end(Trial *trial);

// Records a failure, unless the test case has one already. Always returns false.
__attribute__((format(printf, 2, 3))) bool trial_fail(Trial *trial, const char *format, ...);

// Returns a pseudo-random number from -1 to 1. The sequence is the same in every run.
float trial_random(Trial *trial);

// The same hash as in kernels/scramble.h, computed on the host.
uint32_t trial_scramble(uint32_t index, uint32_t seed);

// Returns a name for a test case, such as "size 76x62x1, block 16x16x1".
Text trial_name(const Settings *settings);

static inline bool trial_near(double got, double wanted, double tolerance) {
    return got >= wanted - tolerance && got <= wanted + tolerance; // so NaN is never near
}

// Whether `color` is the colour that the HSL kernel should give for `value`.
bool reference_is_hsl(uint32_t color, float value);

void check_index(Trial *trial);
void check_matmul(Trial *trial);
void check_color(Trial *trial);
void check_paint(Trial *trial);
void check_vectors(Trial *trial);
void check_reduce(Trial *trial);
void check_histogram(Trial *trial);
void check_machine(Trial *trial);
