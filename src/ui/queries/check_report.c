#include "ui/queries/check_report.h"

void report_of_check(CheckReport *made, const Check *check, const Settings *settings) {
    const Launch *launch = &check->launch;
    const Launch *follower = &check->follower;
    *made = (CheckReport){
        .report =
            {
                .launches = made->launches,
                .launch_count = follower->kernel.name ? 2 : 1,
                .is_built_in = true,
                .note = check->is_harmless ? made->note.s : NULL,
            },
        .launches = {{.kernel = launch->kernel.name,
                      .grid = launch->grid,
                      .block = launch->block,
                      .inspection = &check->inspection},
                     {.kernel = follower->kernel.name,
                      .grid = follower->grid,
                      .block = follower->block,
                      .inspection = &check->follower_inspection}},
        .note = check->is_harmless ? check_harmless_note(check, settings) : (Text){""},
    };
}
