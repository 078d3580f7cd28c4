// This file runs the test *cases* of `warpglass test`, each of which is one launch. A *plan* lists
// its buffers and launches, and a Run holds those buffers on the device. Their copies on the host
// start out filled with *poison*, so that an output which is never written is noticed.
//
// One Run serves all the cases in turn. Every buffer goes to the device and comes back, whether it
// is an input or an output. That is how the poison reaches the outputs, and it spares each check
// from saying which buffers are which.
#include "frontends/selftest/harness.h"

#include "base/clock.h"
#include "base/values.h"

#include <stdarg.h>
#include <stdlib.h>

void selftest_add_case(Selftest *test, const char *group, Text name) {
    test->test_case = ARRAY_PUSH(&test->suite->list);
    *test->test_case = (TestCase){.group = group, .name = name};
}

static void *allocate_poisoned(size_t bytes) {
    size_t count = DIVIDE_UP(bytes, sizeof(uint32_t));
    uint32_t *words = memory_alloc(count, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = SELFTEST_POISON;
    return words;
}

// Begins a case for the plan's main launch, and gives each buffer a copy on the host.
void selftest_begin(Selftest *test, const Plan *plan, Text name) {
    selftest_add_case(test, plan_main_launch(plan)->kernel.name, name);
    test->start_seconds = clock_seconds();

    run_reset(&test->run, test->device, plan);
    for (int i = 0; i < plan->buffer_count; i++)
        test->host[i] = allocate_poisoned(plan_buffer_bytes(&plan->buffers[i]));
}

static bool upload_buffers(const Selftest *test, Error *error) {
    const Run *run = &test->run;
    for (int i = 0; i < run->plan.buffer_count; i++)
        if (!device_upload(run->device, run->buffers[i], test->host[i], run->sizes[i], error))
            return false;
    return true;
}

static bool download_buffers(Selftest *test, Error *error) {
    const Run *run = &test->run;
    for (int i = 0; i < run->plan.buffer_count; i++)
        if (!device_download(run->device, test->host[i], run->buffers[i], run->sizes[i], error))
            return false;
    return true;
}

// Copies the buffers to the device, runs the launch, and copies them back. If that goes wrong, it
// fails the case and returns false.
bool selftest_launch(Selftest *test) {
    Error error;
    if (run_allocate(&test->run, &error) && upload_buffers(test, &error) &&
        run_main_launch(&test->run, NULL, &error) && download_buffers(test, &error))
        return true;

    selftest_fail(test, "%s", error.message);
    return false;
}

void selftest_end(Selftest *test) {
    for (int i = 0; i < test->run.plan.buffer_count; i++)
        free(test->host[i]);
    test->test_case->seconds = clock_seconds() - test->start_seconds;
}

// Fails the present case. Only its first failure is recorded.
void selftest_fail(Selftest *test, const char *format, ...) {
    Text *failure = &test->test_case->failure;
    if (*failure->s)
        return;

    va_list args;
    va_start(args, format);
    vsnprintf(failure->s, sizeof failure->s, format, args);
    va_end(args);
}

// This is the linear congruential generator of Numerical Recipes.
uint32_t selftest_random_bits(Selftest *test) {
    test->random = test->random * 1664525U + 1013904223U;
    return test->random;
}

// Returns a pseudo-random number from -1 to 1. The top 24 bits are the most random, and a float
// holds them exactly.
float selftest_random(Selftest *test) {
    return (float)(selftest_random_bits(test) >> 8) * 0x1p-23F - 1;
}

Text selftest_name(const Settings *settings) {
    Text name = text_format("size %s, block %s", values_format_sides(settings->size, 3).s,
                            values_format_sides(settings_block(settings), 3).s);

    // The scene's own parameters follow, for as long as they are plain numbers.
    for (int i = 0; i < MOST_SCENE_PARAMS; i++) {
        const SceneParam *param = &settings->scene->params[i];
        if (!param->name || param->names)
            break;
        text_append(&name, ", %s %d", param->name, settings->params[i]);
    }
    return name;
}

// Returns the settings' plan, cut down to its first buffer and the launch that fills it.
Plan selftest_filling_plan(const Settings *settings) {
    Plan plan = settings_plan(settings);
    plan.buffer_count = 1;
    plan.launch_count = 1;
    plan.followers = 0;
    return plan;
}
