// warpglass test: the kernel-only mode.
#include "base/output.h"
#include "frontends/cli/commands.h"
#include "frontends/selftest/selftest.h"
#include "programs/report/json.h"

#include <stdlib.h>

bool command_test(const Request *request, Error *error) {
    Devices devices;
    if ((request->junit && !output_check(request->junit, error)) ||
        !devices_open(&devices, request->device, -1, error))
        return false;
    TestSuite suite = selftest_run(devices_best(&devices));
    if (request->json)
        report_print_json(stdout, suite_json(&suite));
    else
        suite_print(stdout, &suite);
    bool fine = !request->junit || suite_write_junit(request->junit, &suite, error);
    if (fine && suite_failed(&suite) > 0)
        fine = error_set(error, ERROR_FAULT, "%s", "");
    free(suite.list.items);
    devices_close(&devices);
    return fine;
}
