// The runtime's memory, for the calls that other files have.
#pragma once

#include "runtime/runtime.h"

enum { PITCH_ALIGNMENT = 512 };

// `pitch` may be 0. It stops the program if the card would have had room and the simulator has not.
cudaError_t memory_give(Runtime *runtime, void **pointer, size_t size, AllocKind kind,
                        size_t pitch);
cudaError_t memory_take_back(Runtime *runtime, void *pointer, AllocKind kind);

// Rows of a copy, at one of its ends.
typedef struct {
    const void *start;
    size_t pitch;
} Rows;

cudaError_t memory_copy(Runtime *runtime, Rows to, Rows from, size_t width, size_t height,
                        enum cudaMemcpyKind kind);

static inline void *as_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): it is a device's
}

static inline const SimRegion *region_at(const Runtime *runtime, const void *pointer) {
    const SimRegion *region = sim_memory_region(runtime->memory, (uintptr_t)pointer);
    return region && (uintptr_t)pointer - region->address < MAX(region->size, 1) ? region : NULL;
}
