// Runs the test cases of `warpglass test`. A case is one launch, and has four steps:
//
//   1. selftest_begin gives each buffer of the plan a copy on the host.
//   2. The caller fills in the inputs there, and calls selftest_launch.
//   3. The caller compares the outputs with its reference, and calls selftest_fail for a wrong one.
//   4. selftest_end frees the copies.
#pragma once

#include "device/run.h"
#include "programs/report/suite.h"
#include "ui/scenes/scenes.h"

// The host's buffers begin with this in every word, so that an output which a kernel fails to write
// is noticed. As a float it is a NaN, and as a colour it has an alpha that no kernel writes.
enum { SELFTEST_POISON = 0x7ff7a5a5 };

// The suite as it is being run. It owns `run` and `host`.
typedef struct {
    Device *device;
    TestSuite *suite;
    uint32_t random; // the state of the random number generator

    // These belong to the present case.
    TestCase *test_case;
    double start_seconds;
    Run run;
    void *host[PLAN_MOST_BUFFERS];
} Selftest;

// Adds a case to the suite, and makes it the present one. This is for a case that launches nothing.
void selftest_add_case(Selftest *test, const char *group, Text name);

// Begins a case for the plan's main launch. The plan's other launches are not run.
void selftest_begin(Selftest *test, const Plan *plan, Text name);

// Copies the buffers to the device, runs the launch, and copies them back. If that goes wrong, it
// fails the case and returns false.
bool selftest_launch(Selftest *test);

void selftest_end(Selftest *test);

// Fails the present case. Only its first failure is recorded.
__attribute__((format(printf, 2, 3))) void selftest_fail(Selftest *test, const char *format, ...);

// These return the next pseudo-random number: as 32 bits, or as a float from -1 to 1.
uint32_t selftest_random_bits(Selftest *test);
float selftest_random(Selftest *test);

// Returns a name for a case, such as "size 76x62x1, block 16x16x1".
Text selftest_name(const Settings *settings);

// Returns a scene's plan, cut down to its first buffer and the launch that fills it.
Plan selftest_filling_plan(const Settings *settings);

// Returns a size with every side raised to at least 1.
static inline Dim3 selftest_at_least_one(Dim3 size) {
    return (Dim3){MAX(size.x, 1), MAX(size.y, 1), MAX(size.z, 1)};
}
