// A kernel's parameters: where they lie, and what the source calls them. The pointers returned here
// belong to the PtxModule or to the simulator's memory.
#pragma once

#include "sim/block.h"

enum { POINTER_BYTES = sizeof(uint64_t) }; // in a CUDA program, whatever ours has

typedef struct {
    uint32_t offset, size; // among the launch's arguments, in bytes
    const char *name;      // NULL if it is not known
    PtxShape pointee;      // what it points to; zero if that is not known
    PtxLayout pointee_layout;
    const PtxMember *pointers; // the pointer members, if the parameter is a struct
    int pointer_count;
} Parameter;

// Describes one parameter of a linked kernel. Only the -G form knows names and shapes.
Parameter parameter_at(const SimKernel *linked, int index);

// Reads the pointer at `offset` in a launch's arguments. Returns the region that it points into, or
// NULL.
const SimRegion *parameter_target(const SimMemory *memory, const void *params, uint32_t offset);

// Returns the next region that a launch's arguments point into, or NULL after the last. A parameter
// may be a struct, so all aligned words are tried. `*offset` starts at 0, and keeps the place.
const SimRegion *parameter_next_target(const SimLaunch *launch, uint32_t *offset);
