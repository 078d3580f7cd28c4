// The checks run in a fixed order and draw on one sequence of random numbers, so every run of the
// suite has the same inputs. harness.h describes how a single test case works.
#include "frontends/selftest/selftest.h"

#include "frontends/selftest/checks.h"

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
