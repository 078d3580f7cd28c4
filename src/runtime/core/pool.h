// Memory whose life is ordered in streams: cudaMallocAsync and cudaFreeAsync. The Runtime owns it.
#pragma once

#include "runtime/core/buffers.h"
#include "runtime/core/streams.h"

// Gives the address of a new buffer, which is ready for the work that is ordered after this call.
cudaError_t pool_allocate(Runtime *runtime, uint64_t *address, uint64_t size, StreamHandle handle);

// Frees any buffer of the device as a piece of a stream's work. The address 0 is ignored.
cudaError_t pool_free_in_stream(Runtime *runtime, uint64_t address, StreamHandle handle);

// Frees a buffer as cudaFree does. That waits for all work, unless the buffer is from the pool.
cudaError_t pool_free(Runtime *runtime, uint64_t address);
