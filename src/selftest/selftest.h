// Runs every built-in kernel on a device, against references written in C.
#pragma once

#include "device/device.h"
#include "device/run.h"
#include "model/settings.h"
#include "report/suite.h"

// The caller frees the list's items.
TestSuite selftest_run(Device *device);

// For a finished run of matmul, vector, transpose, color, or reduce with an incx of 1. It fails
// with ERROR_FAULT.
bool selftest_spot_check(const Run *run, const Settings *settings, Error *error);
