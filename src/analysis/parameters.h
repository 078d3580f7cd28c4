// A kernel's parameters: where they lie, and what the source calls them.
#pragma once

#include "sim/kernel.h"

typedef struct {
    uint32_t offset, size;
    const char *name;          // NULL if it is not known
    PtxShape pointee;          // zero if it is not known
    const PtxMember *pointers; // of a struct
    int pointer_count;
} Parameter;

// Names and shapes come from the -G form.
Parameter parameter_at(const SimKernel *linked, int index);

// The region that a word of the parameters points into, or NULL.
const SimRegion *parameter_target(const SimMemory *memory, const void *params, uint32_t offset);
