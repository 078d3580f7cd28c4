// Gives analyses direct access to the simulator's memory and linked kernels. The simulator owns
// both, and they stay valid until it is closed.
#pragma once

#include "device/device.h"

SimMemory *simulator_memory(Device *simulator);

// Returns one form of a kernel, ready to run, or NULL on failure.
const SimKernel *simulator_kernel(Device *simulator, Kernel kernel, KernelForm form, Error *error);
