// The registers and shared memory that the built-in kernels use.
#pragma once

#include "analysis/timing/occupancy.h"
#include "device/launch.h"

// Looks up the resource usage of the machine code that this GPU would run. Returns false if no
// machine code is embedded for that GPU.
bool occupancy_usage(Kernel kernel, const GpuInfo *gpu, KernelUsage *usage);
