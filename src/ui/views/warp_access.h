// One warp's access to global or shared memory, with what it costs. It points into the trace that
// it came from, and owns nothing.
#pragma once

#include "analysis/replay/trace.h"

typedef struct {
    const TracedAccess *touch; // the access of the first active lane
    WarpRequest request;
    RequestCost cost;
    int passes[WARP_SIZE]; // in shared memory, the pass over the banks that serves each lane
    bool by_element;       // it is shown by the elements that its lanes meet at, as an atomic is
    Text (*name)(const void *context, uint64_t index); // names an element; NULL shows its index
    const void *context;                               // for `name`
} WarpAccess;

// Describes the request that one thread's access is part of. That thread must be its first.
WarpAccess warp_access_of(const Trace *trace, const TracedAccess *first);

static inline bool warp_access_is_shared(const WarpAccess *access) {
    return access->touch->region->space == PTX_SPACE_SHARED;
}

// Returns the active lanes that access an address.
SimLanes warp_access_lanes_at(const WarpAccess *access, uint64_t address);

// Divides memory into units of `unit_bytes`, such as sectors, and lists the numbers of those that
// hold a lane's address, in ascending order. Returns how many there are.
int warp_access_list_units(const WarpAccess *access, uint32_t unit_bytes,
                           uint64_t units[WARP_SIZE]);
