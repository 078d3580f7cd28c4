// Warns of a program that times a launch with the host's clock, and does not wait for the launch. A
// host that can see its program read a clock tells of each reading. The Runtime owns the Stopwatch.
#pragma once

#include "runtime/core/runtime.h"

typedef struct Stopwatch Stopwatch;

Stopwatch *stopwatch_open(void);

// Notes that the present call reads a clock. The runtime must follow the host.
void stopwatch_read(Runtime *runtime);

// Reports a reading that is still in doubt, as the program ends or resets the device.
void stopwatch_end(Runtime *runtime);
