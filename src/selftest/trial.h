// What the checks of the kernels share.
#pragma once

#include "device/run.h"
#include "report/suite.h"
#include "scenes/scenes.h"

// One launch, with a copy on the host of each buffer.
typedef struct {
    Device *device;
    TestSuite *suite;
    uint32_t random;
    TestCase *test_case;
    Run run;
    void *host[PLAN_MOST_BUFFERS];
} Trial;

// Starts a case for the plan's last launch. Its buffers are poisoned with bytes that no kernel
// writes, which as floats are NaN. Fill in the inputs, launch, compare, and end it.
void trial_begin(Trial *trial, const Plan *plan, Text name);
bool trial_launch(Trial *trial);
void trial_end(Trial *trial);

// Keeps the case's first failure. Returns false.
__attribute__((format(printf, 2, 3))) bool trial_fail(Trial *trial, const char *format, ...);

// From -1 to 1, and the same in every run.
float trial_random(Trial *trial);

// As kernels/scramble.h.
uint32_t trial_scramble(uint32_t index, uint32_t seed);

// "size 76x62x1, block 16x16x1"
Text trial_name(const Settings *settings);

static inline bool trial_near(double got, double wanted, double tolerance) {
    return got >= wanted - tolerance && got <= wanted + tolerance; // so NaN is never near
}

// Whether a colour is that of the HSL kernel's specification.
bool reference_is_hsl(uint32_t color, float value);

void check_index(Trial *trial);
void check_matmul(Trial *trial);
void check_color(Trial *trial);
void check_paint(Trial *trial);
void check_vectors(Trial *trial);
void check_reduce(Trial *trial);
void check_histogram(Trial *trial);
void check_machine(Trial *trial);
