// Allocates and frees a program's buffers, of every kind. The Runtime owns them until they are
// freed. A free that is invalid is reported as a finding, since few programs look at its error.
#pragma once

#include "runtime/core/buffers.h"
#include "runtime/core/streams.h"

// Gives the address of a new buffer, or 0 if the size is 0 or the GPU would have no room. `pitch`
// is 0 unless the buffer has rows. This stops the program if only the simulator has no room.
cudaError_t allocations_make(Runtime *runtime, uint64_t *address, uint64_t size, BufferKind kind,
                             uint64_t pitch);

// Lets kernels use some of the host's own memory, as cudaHostRegister does.
cudaError_t allocations_register(Runtime *runtime, uint64_t address, uint64_t size);

// Frees a buffer of the given kind, once the host has waited for all work. BUFFER_DEVICE stands for
// managed buffers too. The address 0 is ignored.
cudaError_t allocations_free(Runtime *runtime, uint64_t address, BufferKind kind);

// Returns the buffer of that kind which starts at an address. If there is none, this reports the
// free and returns NULL.
const SimRegion *allocations_find_to_free(const Runtime *runtime, uint64_t address,
                                          BufferKind kind);

// Checks the range of a call that is only for managed memory, and warns if it is anything else.
cudaError_t allocations_check_managed(const Runtime *runtime, uint64_t address, uint64_t size);
