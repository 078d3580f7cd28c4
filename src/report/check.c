#include "report/check.h"

void report_of_check(CheckReport *made, const Check *check, const Settings *settings) {
    const Launch *launch = &check->launch, *follower = &check->follower;
    *made = (CheckReport){
        {made->launches, follower->kernel.name ? 2 : 1, .is_built_in = true,
         .note = check->is_harmless ? made->note.s : NULL},
        {{launch->kernel.name, launch->grid, launch->block, &check->inspection},
         {follower->kernel.name, follower->grid, follower->block, &check->follower_inspection}},
        .note = check->is_harmless ? check_harmless_note(check, settings) : (Text){""}};
}
