// The simulator's global memory, and the lookup from an address to the region that it points into.
// The SimMemory owns every region that is returned here.
//
// Every allocation stands alone in the middle of 64 GiB of addresses, and every shared or local
// variable in the middle of 2 MiB. So a lookup is a shift, and an address that runs off either end
// keeps its provenance: it still identifies its array. A host pointer is valid only if its memory
// has been added as a region, as pinned and managed memory are.
#pragma once

#include "base/error.h"
#include "sim/ptx/module.h"

enum { SIM_MOST_ALLOCATIONS = 1 << 16, SIM_MOST_VARIABLES = 2047 };
#define SIM_LARGEST_ALLOCATION ((uint64_t)UINT32_MAX)

// Shared, local and parameter addresses have 32 bits. Setting this bit makes one a generic address.
#define SIM_WINDOW ((uint64_t)1 << 57)

// Which bytes of an allocation have been given a value. Zero means that all of them have.
typedef struct {
    uint64_t *bits;   // one for each byte, from calloc
    uint32_t leading; // before the present launch, this many bytes at the start were set
    bool has_any;     // before the present launch, some byte was set
} SimSetBytes;

// An allocation or a variable.
typedef struct {
    const char *name;
    PtxSpace space;
    uint64_t address;
    uint32_t size;
    uint32_t offset; // its real offset in its state space, which decides banks and alignment
    uint8_t *bytes;  // for a local variable, those of thread 0
    PtxShape shape;
    uint64_t tag; // free for the allocation's owner to use
    bool is_lent; // the bytes and `set` belong to the caller of sim_memory_place, who frees them
    SimSetBytes set;
    uint64_t site; // identifies the host's code that allocated it, or is 0
} SimRegion;

// Whether only CUDA's own routines use a region. The name of such a one is in brackets.
static inline bool sim_region_is_internal(const SimRegion *region) {
    return region && region->name && region->name[0] == '(';
}

typedef struct SimMemory SimMemory;

// Returns half of the computer's memory. The system would grant more, but might then swap or kill
// the process.
uint64_t sim_memory_available(void);

SimMemory *sim_memory_open(uint64_t capacity);
void sim_memory_close(SimMemory *memory); // frees what is still allocated

// These allocate zeroed memory and return its address, or 0 on ERROR_NO_MEMORY. `name` must outlive
// the allocation. Threads may allocate and free while launches on other allocations run.
uint64_t sim_memory_alloc(SimMemory *memory, uint64_t size, const char *name, Error *error);
uint64_t sim_memory_alloc_constant(SimMemory *memory, uint64_t size, const char *name,
                                   Error *error);
// Allocates memory that the host can use too, at the same address. No launch may be running.
uint64_t sim_memory_alloc_host(SimMemory *memory, uint64_t size, const char *name, Error *error);

// Adds a region whose bytes the caller owns, at `region.address`, which must be free. No launch may
// be running.
bool sim_memory_place(SimMemory *memory, SimRegion region, Error *error);

void sim_memory_free(SimMemory *memory, uint64_t address);

// Iterates over all regions. Pass NULL to get the first; NULL is returned after the last.
const SimRegion *sim_memory_next(const SimMemory *memory, const SimRegion *after);
uint64_t sim_memory_used(const SimMemory *memory);

static inline bool sim_is_host_address(uint64_t address) {
    return address >> 56 == 0;
}

// Says what an allocation holds, so that its elements can be named.
void sim_memory_describe(SimMemory *memory, uint64_t address, PtxShape shape);
void sim_memory_rename(SimMemory *memory, uint64_t address, const char *name);

// Returns an allocation for its owner to change the name, shape, tag, site or set bytes.
SimRegion *sim_memory_edit(SimMemory *memory, uint64_t address);

// A number under SIM_MOST_ALLOCATIONS, which no other allocation has while this one lives.
int sim_memory_slot(const SimMemory *memory, const SimRegion *region);

// The allocation that an address is in or near, or NULL.
const SimRegion *sim_memory_region(const SimMemory *memory, uint64_t address);

// Returns a host pointer to a range of addresses, or NULL unless all of the range is allocated.
void *sim_memory_bytes(const SimMemory *memory, uint64_t address, uint64_t size);

static inline uint32_t sim_variable_address(int index) {
    return (uint32_t)(index + 1) << 21 | 1U << 20;
}

static inline int sim_variable_index(uint32_t address) {
    return (int)(address >> 21) - 1;
}
