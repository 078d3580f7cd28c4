// A trace lists the accesses of single threads. The hardware serves those of one warp and one
// instruction together, as a *request*, and these functions look at them in that way.
#include "ui/views/warp_access.h"

// Describes the request that `first` is the first access of, with its cost: passes over the banks
// for shared memory, and otherwise sectors.
WarpAccess warp_access_of(const Trace *trace, const TracedAccess *first) {
    WarpAccess access = {
        .touch = first,
        .request = trace_request(trace, first),
        .by_element = first->op->access == SIM_ATOMIC,
    };
    if (warp_access_is_shared(&access))
        access.cost = request_wavefronts(&access.request, access.passes);
    else
        access.cost = request_sectors(&access.request);
    return access;
}

SimLanes warp_access_lanes_at(const WarpAccess *access, uint64_t address) {
    SimLanes lanes = 0;
    FOR_LANES (lane, access->request.lanes)
        if (access->request.addresses[lane] == address)
            lanes |= (SimLanes)1 << lane;
    return lanes;
}

// Divides memory into units of `unit_bytes`, such as sectors, and lists in ascending order the
// numbers of those that hold a lane's address. Returns how many there are.
int warp_access_list_units(const WarpAccess *access, uint32_t unit_bytes,
                           uint64_t units[WARP_SIZE]) {
    int count = 0;
    while (true) {
        // The next unit is the lowest of those above the last one that was listed.
        uint64_t next = UINT64_MAX;
        FOR_LANES (lane, access->request.lanes) {
            uint64_t unit = access->request.addresses[lane] / unit_bytes;
            if (count == 0 || unit > units[count - 1])
                next = MIN(next, unit);
        }
        if (next == UINT64_MAX)
            return count;
        units[count++] = next;
    }
}
