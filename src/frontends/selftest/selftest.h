// Runs every built-in kernel on a device, against references written in C.
#pragma once

#include "device/device.h"
#include "device/run.h"
#include "programs/report/suite.h"
#include "ui/settings/settings.h"

// Runs all the checks and returns their results. The caller frees the items of the suite's list.
TestSuite selftest_run(Device *device);

// Checks a sample of the outputs of a finished run, and fails with ERROR_FAULT if one is wrong. The
// scene must be matmul, vector, transpose, color, or reduce with an incx of 1.
bool selftest_spot_check(const Run *run, const Settings *settings, Error *error);
