// The program's kernels and variables, which it registers before main.
#pragma once

#include "runtime/runtime.h"

// Linked and ready. NULL if the pointer is no kernel's.
UserKernel *modules_kernel(Runtime *runtime, const void *stub);

// In a block, by its registers and its __launch_bounds__.
int modules_most_threads(const Runtime *runtime, const UserKernel *kernel);

// NULL if the pointer is no variable's.
const SimRegion *modules_symbol(Runtime *runtime, const void *shadow);

// Frees all else, and gives the variables their first values.
// The variable of which the host's stand-in has an address, or NULL.
const SimRegion *modules_symbol_at(Runtime *runtime, uint64_t address);

void modules_reset(Runtime *runtime);
