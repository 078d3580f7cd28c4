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
    PtxLayout layout; // of its elements; only the runtime knows it
    uint64_t tag;     // free for the allocation's owner to use
    bool is_lent; // the bytes and `set` belong to the caller of sim_memory_place, who frees them
    SimSetBytes set;
    uint64_t site; // identifies the host's code that allocated it, or is 0
} SimRegion;

// Says whether only CUDA's own routines use a region. The name of such a one is in brackets.
static inline bool sim_region_is_internal(const SimRegion *region) {
    return region && region->name && region->name[0] == '(';
}

typedef struct SimMemory SimMemory;

// Returns half of the computer's memory. The system would grant more, but might then swap or kill
// the process.
uint64_t sim_memory_available(void);

// Makes an empty memory that can hold `capacity` bytes. The caller closes it.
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

// Frees the allocation that starts at an address. It does nothing if none does.
void sim_memory_free(SimMemory *memory, uint64_t address);

// Iterates over all regions. Pass NULL to get the first; NULL is returned after the last.
const SimRegion *sim_memory_next(const SimMemory *memory, const SimRegion *after);

// Returns the sum of all the regions' sizes.
uint64_t sim_memory_used(const SimMemory *memory);

// The device's own addresses start here, above any that the host has.
#define SIM_FIRST_DEVICE_ADDRESS ((uint64_t)1 << 56)

static inline bool sim_is_host_address(uint64_t address) {
    return address < SIM_FIRST_DEVICE_ADDRESS;
}

// Says what an allocation holds, so that its elements can be named.
void sim_memory_describe(SimMemory *memory, uint64_t address, PtxShape shape);
void sim_memory_rename(SimMemory *memory, uint64_t address, const char *name);

// Returns an allocation for its owner to change the name, shape, tag, site or set bytes.
SimRegion *sim_memory_edit(SimMemory *memory, uint64_t address);

// Returns a number under SIM_MOST_ALLOCATIONS, which no other allocation has while this one lives.
int sim_memory_slot(const SimMemory *memory, const SimRegion *region);

// Returns the allocation that an address is in or near, or NULL. For a device address at which
// nothing is allocated, it may return an empty region with no name.
const SimRegion *sim_memory_region(const SimMemory *memory, uint64_t address);

// The allocation that is given this name is the heap from which kernels malloc.
#define SIM_HEAP_NAME "kernel heap"

// Returns that heap, or NULL. Pointers into its blocks are looked up by heap_check.h.
const SimRegion *sim_memory_heap(const SimMemory *memory);

// Returns a host pointer to a range of addresses, or NULL unless all of the range is allocated.
void *sim_memory_bytes(const SimMemory *memory, uint64_t address, uint64_t size);

enum { SIM_VARIABLE_SPAN_BITS = 21 };

// These convert between a variable's index in its kernel and its address. The first span of
// addresses has no variable, so that a null pointer gives the index -1.
static inline uint32_t sim_variable_address(int index) {
    uint32_t half_span = 1U << (SIM_VARIABLE_SPAN_BITS - 1);
    return (uint32_t)(index + 1) << SIM_VARIABLE_SPAN_BITS | half_span;
}

static inline int sim_variable_index(uint32_t address) {
    return (int)(address >> SIM_VARIABLE_SPAN_BITS) - 1;
}
