// How much of a kernel the GPU can hold at once, given the registers and shared memory that it
// uses.
#pragma once

#include "runtime/core/modules.h"

// Returns the most threads that a block may have, by the kernel's registers and __launch_bounds__.
int residency_most_threads(const Runtime *runtime, const UserKernel *kernel);

// These return how many blocks can run at once: on one multiprocessor, and on the whole GPU.
int residency_per_multiprocessor(const Runtime *runtime, const UserKernel *kernel, int threads,
                                 uint64_t shared_bytes);
int residency_on_device(const Runtime *runtime, const UserKernel *kernel, Dim3 block,
                        uint64_t shared_bytes);

// Sets how much dynamic shared memory the kernel's launches may ask for.
cudaError_t residency_allow_shared_bytes(const Runtime *runtime, UserKernel *kernel, int bytes);
