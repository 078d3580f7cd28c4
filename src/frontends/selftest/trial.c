#include "frontends/selftest/trial.h"

#include "base/clock.h"
#include "base/values.h"
#include "frontends/selftest/selftest.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

// As a float this is NaN, and as a colour it has an alpha that no kernel writes.
static const uint32_t poison = 0x7ff7a5a5;

void selftest_begin(Selftest *test, const Plan *plan, Text name) {
    test->test_case = ARRAY_PUSH(&test->suite->list);
    *test->test_case = (TestCase){
        .group = plan_main_launch(plan)->kernel.name, .name = name, .seconds = clock_seconds()};
    run_reset(&test->run, test->device, plan);
    for (int i = 0; i < plan->buffer_count; i++) {
        size_t words = DIVIDE_UP(plan_buffer_bytes(&plan->buffers[i]), sizeof poison);
        uint32_t *host = test->host[i] = memory_alloc(words, sizeof poison);
        for (size_t word = 0; word < words; word++)
            host[word] = poison;
    }
}

bool selftest_launch(Selftest *test) {
    Run *run = &test->run;
    Error error;
    bool fine = run_allocate(run, &error);
    for (int i = 0; fine && i < run->plan.buffer_count; i++)
        fine = device_upload(run->device, run->buffers[i], test->host[i], run->sizes[i], &error);
    fine = fine && run_main_launch(run, NULL, &error);
    for (int i = 0; fine && i < run->plan.buffer_count; i++)
        fine = device_download(run->device, test->host[i], run->buffers[i], run->sizes[i], &error);
    return fine || selftest_fail(test, "%s", error.message);
}

void selftest_end(Selftest *test) {
    for (int i = 0; i < test->run.plan.buffer_count; i++)
        free(test->host[i]);
    test->test_case->seconds = clock_seconds() - test->test_case->seconds;
}

bool selftest_fail(Selftest *test, const char *format, ...) {
    Text *failure = &test->test_case->failure;
    va_list args;
    va_start(args, format);
    if (!*failure->s)
        vsnprintf(failure->s, sizeof failure->s, format, args);
    va_end(args);
    return false;
}

float selftest_random(Selftest *test) {
    test->random = test->random * 1664525U + 1013904223U;
    return (float)(test->random >> 8) * 0x1p-23F - 1;
}

uint32_t selftest_scramble(uint32_t index, uint32_t seed) {
    uint32_t mix = (index + seed) * 0x9E3779B1U;
    mix = (mix ^ mix >> 15) * 0x85EBCA77U;
    return (mix ^ mix >> 13) * 0xC2B2AE3DU;
}

Text selftest_name(const Settings *settings) {
    Text name = text_format("size %s, block %s", values_format_sides(settings->size, 3).s,
                            values_format_sides(settings_block(settings), 3).s);
    const SceneParam *params = settings->scene->params;
    for (int i = 0; i < MOST_SCENE_PARAMS && params[i].name && !params[i].names; i++)
        text_append(&name, ", %s %d", params[i].name, settings->params[i]);
    return name;
}

TestSuite selftest_run(Device *device) {
    TestSuite suite = {.device = device->name};
    Selftest test = {.device = device, .suite = &suite, .random = 1};
    check_index(&test);
    check_matmul(&test);
    check_color(&test);
    check_vectors(&test);
    check_reduce(&test);
    check_histogram(&test);
    check_machine(&test);
    check_paint(&test);
    run_free(&test.run);
    return suite;
}
