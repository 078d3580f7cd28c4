// `warpglass test` checks every built-in kernel against its reference, on the best device there is.
// It draws nothing, so it works with no display and no OpenGL.
#include "base/output.h"
#include "frontends/cli/invocation.h"
#include "frontends/selftest/selftest.h"
#include "programs/report/json.h"

#include <stdlib.h>

// Prints and writes the results, and fails if a test did.
static bool report_suite(const TestSuite *suite, const ResultOptions *result, Error *error) {
    if (result->json)
        report_print_json(stdout, suite_json(suite));
    else
        suite_print(stdout, suite);

    if (result->junit && !suite_write_junit(result->junit, suite, error))
        return false;
    if (suite_failed(suite) > 0)
        return command_fail_silently(error, ERROR_FAULT);
    return true;
}

bool command_test(const Invocation *invocation, Error *error) {
    const ResultOptions *result = &invocation->request.result;
    if (result->junit && !output_check(result->junit, error))
        return false;

    Devices devices;
    const int no_preferred_gpu = -1;
    if (!devices_open(&devices, invocation->request.device.choice, no_preferred_gpu, error))
        return false;

    TestSuite suite = selftest_run(devices_best(&devices));
    bool fine = report_suite(&suite, result, error);
    free(suite.list.items);
    devices_close(&devices);
    return fine;
}
