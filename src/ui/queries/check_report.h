// The report of a scene's launch.
#pragma once

#include "programs/report/launches.h"
#include "ui/queries/check.h"

typedef struct {
    Report report; // points to the rest, and into the check
    LaunchReport launches[2];
    Text note;
} CheckReport;

void report_of_check(CheckReport *made, const Check *check, const Settings *settings);
