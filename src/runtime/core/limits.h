// The limits of cudaDeviceSetLimit and cudaDeviceGetLimit. Their values are in the Runtime.
#pragma once

#include "runtime/core/runtime.h"

enum { STACK_ALIGNMENT = 16 }; // the limit on the stack is a multiple of this

// Gives each limit its first value.
void limits_reset(Runtime *runtime);

cudaError_t limits_get(const Runtime *runtime, enum cudaLimit limit, uint64_t *value);

// As on a GPU, the limit may become a little more than was asked for.
cudaError_t limits_set(Runtime *runtime, enum cudaLimit limit, uint64_t value);
