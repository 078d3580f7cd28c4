// The two limits that a kernel's threads can run into: the heap for malloc, and the stack. The
// Runtime owns the heap, and a UserKernel the forms that are linked here.
#pragma once

#include "runtime/core/modules.h"

// If the kernel's module calls malloc, this tells it of the heap, which is allocated on first need.
void thread_limits_prepare_heap(Runtime *runtime, const UserKernel *kernel);

// Raises cudaLimitStackSize to what the kernel is known to need, as the driver does, and holds a
// recursive kernel to that limit. It may link the kernel's optimised form again.
void thread_limits_prepare_stack(Runtime *runtime, UserKernel *kernel);
