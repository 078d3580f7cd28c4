// Copies to and from a module's variables, as cudaMemcpyToSymbol and cudaMemcpyFromSymbol make
// them.
#pragma once

#include "runtime/core/copies.h"

// These are like copies_submit, but one end is in a module's variable, which the host knows by the
// address `shadow`. The `start` of that end is an offset into the variable.
cudaError_t symbols_copy_to(Runtime *runtime, uint64_t shadow, MemoryCopy copy);
cudaError_t symbols_copy_from(Runtime *runtime, uint64_t shadow, MemoryCopy copy);
