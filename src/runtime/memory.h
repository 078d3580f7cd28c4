// The runtime's memory, for the calls that other files have.
#pragma once

#include "runtime/runtime.h"

enum { PITCH_ALIGNMENT = 512 };

// `pitch` may be 0. It stops the program if the card would have had room and the simulator has not.
cudaError_t memory_give(Runtime *runtime, void **pointer, size_t size, AllocKind kind,
                        size_t pitch);
cudaError_t memory_take_back(Runtime *runtime, void *pointer, AllocKind kind);

// The most recently freed buffer that an address was in or near, or NULL.
const FreedBuffer *memory_freed_at(const Runtime *runtime, uint64_t address);

static inline const SimRegion *region_at(const Runtime *runtime, const void *pointer) {
    const SimRegion *region = sim_memory_region(runtime->memory, (uintptr_t)pointer);
    return region && (uintptr_t)pointer - region->address < MAX(region->size, 1) ? region : NULL;
}
