// A Check has the counts and the hazards of a built-in kernel's launch, and of any *follower*: a
// later launch that finishes its work. This file turns it into a Report, the form in which a user's
// program is reported. A report is only a set of pointers, so nothing here is allocated, and no
// finding is copied.
#include "ui/queries/check_report.h"

static LaunchReport report_launch(const Launch *launch, const Inspection *inspection) {
    return (LaunchReport){
        .kernel = launch->kernel.name,
        .grid = launch->grid,
        .block = launch->block,
        .inspection = inspection,
    };
}

// Fills in `made`, which then points into itself and into the check, and so must not be copied.
void report_of_check(CheckReport *made, const Check *check, const Settings *settings) {
    *made = (CheckReport){.report = {.launches = made->launches, .is_built_in = true}};
    Report *report = &made->report;

    made->launches[report->launch_count++] = report_launch(&check->launch, &check->inspection);
    if (check->follower.kernel.name)
        made->launches[report->launch_count++] =
            report_launch(&check->follower, &check->follower_inspection);

    if (check->is_harmless) {
        made->note = check_harmless_note(check, settings);
        report->note = made->note.s;
    }
}
