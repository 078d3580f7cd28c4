// The simulator's global memory, and how addresses lead to the regions that they point into.
//
// Every allocation stands alone in the middle of 64 GiB of addresses, and every shared or local
// variable in the middle of 2 MiB. So a lookup is a shift, and an index that runs off either end
// is still known by the array that it was meant for. A host pointer is valid only where
// its memory has been placed, as pinned and managed memory are.
#pragma once

#include "base/error.h"
#include "ptx/module.h"

enum { SIM_MOST_ALLOCATIONS = 1 << 16, SIM_MOST_VARIABLES = 2047 };
#define SIM_LARGEST_ALLOCATION ((uint64_t)UINT32_MAX)

// Shared, local and parameter addresses have 32 bits. This bit makes one generic.
#define SIM_WINDOW ((uint64_t)1 << 57)

// An allocation or a variable.
typedef struct {
    const char *name;
    PtxSpace space;
    uint64_t address;
    uint32_t size;
    uint32_t offset; // where it really lies in its space, which decides banks and alignment
    uint8_t *bytes;  // for a local variable, those of thread 0
    PtxShape shape;
    uint64_t tag; // for whoever allocated it
    bool is_lent; // its bytes are not the memory's to free
} SimRegion;

typedef struct SimMemory SimMemory;

// Half of the computer's memory: more would be granted, and then swapped or killed for.
uint64_t sim_memory_available(void);

SimMemory *sim_memory_open(uint64_t capacity);
void sim_memory_close(SimMemory *memory); // frees what is still allocated

// Zeroed. `name` must outlive the allocation. Returns 0 on ERROR_NO_MEMORY.
// Threads may allocate and free while launches on other allocations run.
uint64_t sim_memory_alloc(SimMemory *memory, uint64_t size, const char *name, Error *error);
uint64_t sim_memory_alloc_constant(SimMemory *memory, uint64_t size, const char *name,
                                   Error *error);
// Memory that the host can use too, at the same address. No launch may be running.
uint64_t sim_memory_alloc_host(SimMemory *memory, uint64_t size, const char *name, Error *error);

// Adds a region of the caller's bytes at an address of its choice, which must be free. No launch
// may be running.
bool sim_memory_place(SimMemory *memory, SimRegion region, Error *error);

void sim_memory_free(SimMemory *memory, uint64_t address);

// Goes through all regions. NULL comes before the first, and after the last.
const SimRegion *sim_memory_next(const SimMemory *memory, const SimRegion *after);
uint64_t sim_memory_used(const SimMemory *memory);

static inline bool sim_is_host_address(uint64_t address) {
    return address >> 56 == 0;
}

// Says what an allocation holds, so that its elements can be named.
void sim_memory_describe(SimMemory *memory, uint64_t address, PtxShape shape);
void sim_memory_rename(SimMemory *memory, uint64_t address, const char *name);

void sim_memory_tag(SimMemory *memory, uint64_t address, uint64_t tag);

// The allocation that an address is in or near, or NULL.
const SimRegion *sim_memory_region(const SimMemory *memory, uint64_t address);

// The host's view of a range, or NULL unless all of it is allocated.
void *sim_memory_bytes(const SimMemory *memory, uint64_t address, uint64_t size);

static inline uint32_t sim_variable_address(int index) {
    return (uint32_t)(index + 1) << 21 | 1U << 20;
}

static inline int sim_variable_index(uint32_t address) {
    return (int)(address >> 21) - 1;
}
