// `warpglass test` and `warpglass stats` in a browser.
#include "frontends/selftest/selftest.h"
#include "frontends/web/browser/browser.h"
#include "ui/app/scenes.h"
#include "ui/options/apply.h"
#include "ui/queries/check_report.h"

#include <stdlib.h>

static bool print_stats(FILE *stream, Device *simulator, const char *line, Error *error) {
    State *state = memory_alloc(1, sizeof *state);
    Check check = {0};
    bool fine =
        options_read_line(state, line, OPTIONS_LAUNCH, (OptionContext){.scenes = &app_scenes},
                          error) &&
        check_launch(&(CheckJob){.simulator = simulator, .settings = state_scene(state)->settings},
                     &check, error);
    if (fine) {
        CheckReport made;
        report_of_check(&made, &check, &state_scene(state)->settings);
        report_print(stream, &made.report);
    }
    check_free(&check);
    free(state);
    return fine;
}

const char *browser_report(const char *command) {
    static char *text;
    size_t size;
    free(text);
    FILE *stream = open_memstream(&text, &size);
    Devices devices;
    Error error;
    devices_open(&devices, (DeviceChoice){.kind = DEVICE_SIM}, -1, &error);
    if (strcmp(command, "test") == 0) {
        TestSuite suite = selftest_run(devices.simulator);
        suite_print(stream, &suite);
        free(suite.list.items);
    } else if (strncmp(command, "stats", strlen("stats")) != 0) {
        fputs("warpglass: expected test, or stats and a scene\n", stream);
    } else if (!print_stats(stream, devices.simulator, command + strlen("stats"), &error)) {
        fprintf(stream, "warpglass: %s\n", error.message);
    }
    devices_close(&devices);
    fclose(stream);
    return text;
}
