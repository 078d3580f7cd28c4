// warpglass test: the kernel-only mode.
#include "base/output.h"
#include "cli/commands.h"
#include "report/launches.h"
#include "selftest/selftest.h"

#include <stdlib.h>

bool command_test(const Request *request, Error *error) {
    Devices devices;
    if ((request->junit && !output_check(request->junit, error)) ||
        !devices_open(&devices, request->device, -1, error))
        return false;
    Verdicts verdicts = selftest_run(devices_best(&devices));
    if (request->json)
        report_print_json(stdout, verdicts_json(&verdicts));
    else
        verdicts_print(stdout, &verdicts);
    bool fine = !request->junit || verdicts_write_junit(request->junit, &verdicts, error);
    if (fine && verdicts_failed(&verdicts) > 0)
        fine = error_set(error, ERROR_FAULT, "%s", "");
    free(verdicts.list.items);
    devices_close(&devices);
    return fine;
}
