// The simulated device's attributes, as cudaDeviceGetAttribute gives them.
#pragma once

#include "analysis/timing/occupancy.h"

#include <driver_types.h>

// Returns 0 for an attribute that is not known here. For a feature, that means that the simulator
// does not have it.
int attributes_value(const GpuInfo *gpu, enum cudaDeviceAttr attribute);
