// Tells warpglass where and why the program's host code crashes.
#pragma once

#include "runtime/runtime.h"

#include <ucontext.h>

void crash_watch(Runtime *runtime);

// False once the program has put a handler of its own in the place of ours.
bool crash_is_watched(void);

// The address of the instruction that raised a signal.
uintptr_t crash_instruction(const ucontext_t *context);
