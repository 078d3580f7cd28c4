// What the simulator offers beyond a device, for analysing launches. Both last until it is closed.
#pragma once

#include "device/device.h"

SimMemory *simulator_memory(Device *simulator);
const SimKernel *simulator_program(Device *simulator, Kernel kernel, KernelForm form, Error *error);
