// This file runs `warpglass test` and `warpglass stats` in a browser, so that tests can hold the
// WebAssembly's results against the native program's. Each runs on a simulator of its own, apart
// from the viewer's, and prints into a string.
#include "frontends/selftest/selftest.h"
#include "frontends/web/browser/browser.h"
#include "ui/app/scenes.h"
#include "ui/options/apply.h"
#include "ui/queries/check_report.h"

#include <stdlib.h>

static void print_selftest(FILE *stream, Device *simulator) {
    TestSuite suite = selftest_run(simulator);
    suite_print(stream, &suite);
    free(suite.list.items);
}

// Counts and checks the launch that the settings describe, and prints the report.
static bool print_check(FILE *stream, Device *simulator, const Settings *settings, Error *error) {
    CheckJob job = {.simulator = simulator, .settings = *settings};
    Check check = {0};
    bool is_checked = check_launch(&job, &check, error);
    if (is_checked) {
        CheckReport made;
        report_of_check(&made, &check, settings);
        report_print(stream, &made.report);
    }
    check_free(&check);
    return is_checked;
}

// `line` is a scene and its options, such as "matmul --block 4".
static void print_stats(FILE *stream, Device *simulator, const char *line) {
    State *state = memory_alloc(1, sizeof *state);
    OptionContext context = {.scenes = &app_scenes};
    Error error;
    if (!options_read_line(state, line, OPTIONS_LAUNCH, context, &error) ||
        !print_check(stream, simulator, &state_scene(state)->settings, &error))
        fprintf(stream, "warpglass: %s\n", error.message);
    free(state);
}

static void print_report(FILE *stream, const char *command) {
    Devices devices;
    const int no_preferred_gpu = -1;
    devices_open(&devices, (DeviceChoice){.kind = DEVICE_SIM}, no_preferred_gpu, &(Error){0});

    if (strcmp(command, "test") == 0)
        print_selftest(stream, devices.simulator);
    else if (strncmp(command, "stats", strlen("stats")) == 0)
        print_stats(stream, devices.simulator, command + strlen("stats"));
    else
        fputs("warpglass: expected test, or stats and a scene\n", stream);

    devices_close(&devices);
}

// Returns what the command would print. It is "test", or "stats" with a scene and its options.
const char *browser_report(const char *command) {
    static char *text; // it is kept until the next call, for the script to read
    free(text);

    size_t size;
    FILE *stream = open_memstream(&text, &size);
    print_report(stream, command);
    fclose(stream);
    return text;
}
