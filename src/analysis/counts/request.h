// What one warp's access costs: sectors in global memory, and passes over the banks in shared.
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

// The sectors or the wavefronts of that request. It is quick for an access with a simple pattern.
RequestCost request_cost(const SimAccess *access, PtxSpace space);

// The wavefronts of an access to shared memory, once ptxas has merged it with its neighbours.
RequestCost request_merged_cost(const SimAccess *access);

RequestCost request_sectors(const WarpRequest *request);

// Returns the cost of a request to shared memory. If `passes` is not NULL, it gets the wavefront in
// which each lane is served, counted from 0.
RequestCost request_wavefronts(const WarpRequest *request, int *passes);
