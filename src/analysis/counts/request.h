// What one warp's access, a request, costs. Everything here is held by value.
//
// Global memory moves whole sectors, however few of their bytes are wanted. Shared memory is
// divided into banks, word by word. A wavefront is one pass over the banks, in which each can serve
// one word.
#pragma once

#include "sim/block.h"

enum { SECTOR_BYTES = 32, BANK_COUNT = 32, BANK_BYTES = 4 };

typedef struct {
    SimLanes lanes;
    uint32_t width; // the bytes that each lane accesses
    bool is_load;
    uint64_t addresses[WARP_SIZE]; // as the hardware would see them
} WarpRequest;

typedef struct {
    int pieces; // sectors or wavefronts
    int ideal;  // the fewest pieces that could carry as much data
    int bytes;  // distinct bytes accessed; for global memory only
} RequestCost;

// Returns the request made by those lanes of an access that go to one state space.
WarpRequest request_of(const SimAccess *access, PtxSpace space);

// Returns the cost of that request, in global or shared memory. This is quick for an access with a
// simple pattern.
RequestCost request_cost(const SimAccess *access, PtxSpace space);

// Returns the wavefronts of an access to shared memory, once ptxas has merged it with its
// neighbours.
RequestCost request_merged_cost(const SimAccess *access);

// Returns the cost of a request to global memory.
RequestCost request_sectors(const WarpRequest *request);

// Returns the cost of a request to shared memory. If `passes` is not NULL, it gets the wavefront in
// which each lane is served, counted from 0.
RequestCost request_wavefronts(const WarpRequest *request, int *passes);
