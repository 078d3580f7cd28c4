// What one warp's access costs: sectors in global memory, and passes over the banks in shared.
#pragma once

#include "sim/block.h"

enum { SECTOR_BYTES = 32, BANK_COUNT = 32, BANK_BYTES = 4 };

typedef struct {
    SimLanes lanes;
    uint32_t width; // a lane's bytes
    bool is_load;
    uint64_t addresses[WARP_SIZE]; // as the hardware has them
} WarpRequest;

typedef struct {
    int pieces; // sectors or wavefronts
    int ideal;  // the fewest that would do for as much data
    int bytes;  // distinct ones, in global memory
} RequestCost;

// The part of an access that goes to one space.
WarpRequest request_of(const SimAccess *access, PtxSpace space);

RequestCost request_sectors(const WarpRequest *request);

// If `passes` is not NULL, it gets the wavefront in which each lane is served, from 0.
RequestCost request_wavefronts(const WarpRequest *request, int *passes);
