// Which bytes of memory are *unset*: they hold a value that nobody gave them. For global memory
// that is a part of each region. For a block's shared and local memory it is kept here, with the
// origins of the unset values that were copied there. The caller closes what it opens.
#pragma once

#include "analysis/hazards/taint.h"

// The unset bytes of a block's shared memory, or of all its threads' local memory.
typedef struct {
    uint8_t *states;      // by byte: 0 if it is set
    TaintOrigin *origins; // by word; NULL until a tainted value is stored
    size_t size;
} UnsetBytes;

typedef struct {
    const SimBlock *block;
    UnsetBytes shared, local;
    uint32_t *unset_counts; // by the block's variable: how many bytes of a shared one are unset
    uint8_t *local_start;   // the states of a thread's local memory as it starts; NULL if all set
    bool has_unset_local;   // some local memory has been unset in this block
} UnsetMemory;

// A place in shared, local or global memory, as one thread sees it.
typedef struct {
    const SimRegion *region;
    uint32_t offset;
    int thread;
} MemoryPlace;

UnsetMemory unset_memory_open(const SimBlock *block);
void unset_memory_close(UnsetMemory *memory);

// Makes shared and local memory as a new block finds them.
void unset_memory_begin_block(UnsetMemory *memory);

// Whether every byte of a region is surely set. This is quick.
bool unset_memory_is_all_set(const UnsetMemory *memory, const SimRegion *region);

// Returns false if every byte that an access uses is surely set. This is quick too.
bool unset_memory_may_matter(const UnsetMemory *memory, const SimAccess *access);

// Returns a bit for each of up to 32 bytes that is unset. Sets `*origin` if the first of those has
// a value that was copied from elsewhere, and otherwise leaves it.
uint32_t unset_memory_read(const UnsetMemory *memory, MemoryPlace place, uint32_t size,
                           TaintOrigin *origin);

// Writes up to 32 bytes. Those that have a bit in `unset` get an unset value from `origin`, and the
// rest become set.
void unset_memory_write(UnsetMemory *memory, MemoryPlace place, uint32_t size, uint32_t unset,
                        TaintOrigin origin);

// These mark the bytes that some lanes write as set. Any thread may call the first.
void unset_memory_set_global(const SimAccess *access, SimLanes lanes);
void unset_memory_set_shared(UnsetMemory *memory, const SimAccess *access, SimLanes lanes);
