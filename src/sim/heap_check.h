// Finds the block of the kernels' heap that a pointer from malloc belongs to. The heap is a region
// of the SimMemory, which owns it.
#pragma once

#include "sim/memory.h"
#include "sim/ptx/heap_layout.h"

typedef struct {
    const SimRegion *heap; // NULL if the address is no pointer into a block
    uint32_t start, size;  // of the program's bytes, in the heap
    int64_t offset;        // of the address from `start`; it may lie outside the block
    bool is_freed;
    int line; // that freed the block, or else that allocated it
} SimHeapBlock;

SimHeapBlock sim_heap_block_of(const SimMemory *memory, uint64_t address);
