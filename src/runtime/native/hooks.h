// The hooks through which the core reaches a native process.
#pragma once

#include "runtime/core/host.h"

// The channel must be open before any of them is called.
RuntimeHost hooks_of_process(void);
