// Runs every built-in kernel on a device, against references written in C.
#pragma once

#include "device/device.h"
#include "report/verdicts.h"

// The caller frees the list's items.
Verdicts selftest_run(Device *device);
