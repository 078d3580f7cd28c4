// The program's kernels and variables, which it registers before main.
#pragma once

#include "runtime/runtime.h"

// Linked and ready. NULL if the pointer is no kernel's.
UserKernel *modules_kernel(Runtime *runtime, const void *stub);

// In a block, by its registers and its __launch_bounds__.
int modules_most_threads(const Runtime *runtime, const UserKernel *kernel);

// NULL if the pointer is no variable's.
const SimRegion *modules_symbol(Runtime *runtime, const void *shadow);

// The variable of which the host's stand-in has an address, or NULL.
const SimRegion *modules_symbol_at(Runtime *runtime, uint64_t address);

// A variable of a kernel's module by its name in PTX, or NULL.
const SimRegion *modules_variable(const Runtime *runtime, const UserKernel *kernel,
                                  const char *name);

// How many of a kernel's blocks the card can run at once.
int modules_most_resident(const Runtime *runtime, const UserKernel *kernel, Dim3 block,
                          size_t shared_bytes);

// Frees all else, and gives the variables their first values.
void modules_reset(Runtime *runtime);
