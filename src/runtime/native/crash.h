// Tells warpglass where and why the program's host code crashes.
#pragma once

#include "runtime/core/runtime.h"
#include "runtime/native/signals.h"

// Call this once, on the main thread, before any signal can be reported.
void crash_prepare(void);

// Reports the signal that is about to kill the program. Only the process that warpglass started
// does so, and not one that it forked.
void crash_report(const Runtime *runtime, const siginfo_t *info, const ucontext_t *context);
