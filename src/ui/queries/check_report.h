// Turns a Check into a Report, so that a scene's launch is reported in the same words and the same
// JSON as a launch of a user's program.
#pragma once

#include "programs/report/launches.h"
#include "ui/queries/check.h"

// A report, with the storage that it points to. It also points into the check. So it must not be
// copied, and is valid only while the check is.
typedef struct {
    Report report;
    LaunchReport launches[2]; // the main launch, and any that follows it
    Text note;
} CheckReport;

void report_of_check(CheckReport *made, const Check *check, const Settings *settings);
