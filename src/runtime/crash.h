// Tells warpglass why the program's host code has made a bad access, just before the program dies.
#pragma once

#include "runtime/runtime.h"

// Installs the signal handlers. Call it once, on the main thread.
void crash_watch(Runtime *runtime);
