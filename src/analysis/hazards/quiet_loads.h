// Finds a kernel's *quiet* operations: those that no write of shared memory can come beside,
// between the same two barriers. A quiet load of shared memory cannot race, so the screen need not
// see it.
#pragma once

#include "sim/kernel.h"

// Returns a flag for each operation, which the caller frees. The flags hold only as long as all of
// a block's threads wait at the same barrier each time.
bool *quiet_loads_find(const SimKernel *linked);

// Whether quiet_loads_find can tell anything about a kernel. It does not follow calls, and the
// functions that a kernel calls come before its entry.
static inline bool quiet_loads_can_be_found(const SimKernel *linked) {
    return linked->entry == 0;
}
