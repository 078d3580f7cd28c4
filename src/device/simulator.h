// Gives analyses direct access to the simulator's memory and linked kernels. The simulator owns
// both, and they stay valid until it is closed.
#pragma once

#include "device/device.h"

SimMemory *simulator_memory(Device *simulator);
const SimKernel *simulator_program(Device *simulator, Kernel kernel, KernelForm form, Error *error);
