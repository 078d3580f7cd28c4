// The slow way through the access check, which looks up each lane's region on its own. A bad lane
// ends the launch, unless the observer wants to hear of bad accesses: then only that lane is
// dropped.
//
// A *region* is one allocation or variable. The *observer* is the analysis that watches the launch.
// A bad access is *wild* if a real GPU would notice it too, and a launch may ask to end at those
// even with such an observer.
#include "sim/access_check.h"

// Finds the region and the offset of one lane of an access. If its address is bad, this describes
// the fault instead, and returns false.
static bool locate_lane(SimAccess *access, const SimWarp *warp, int lane, SimFault *fault) {
    const SimOp *op = access->op;
    uint64_t start = 0;
    uint64_t address = sim_access_address(op, warp, lane);
    const SimRegion *region = sim_region_near(warp->block, op->space, address, &start);
    uint64_t offset = address - start;
    bool is_inside = region && region->size >= op->width && offset <= region->size - op->width;
    if (is_inside && (region->offset + offset) % op->width == 0) {
        access->regions[lane] = region;
        access->offsets[lane] = (uint32_t)offset;
        return true;
    }

    *fault = (SimFault){
        .kind = is_inside ? SIM_FAULT_MISALIGNED : SIM_FAULT_OUT_OF_BOUNDS,
        .op = op,
        .block = warp->block->number,
        .thread = warp->index * WARP_SIZE + lane,
        .address = address,
        .region = region ? *region : (SimRegion){0},
        .offset = (int64_t)offset,
    };
    return false;
}

// Finds each lane's region, and takes the bad lanes out of the access. Returns false on a fault.
bool sim_access_check_each_lane(SimAccess *access, SimWarp *warp) {
    SimBlock *block = warp->block;
    bool is_wild = false;
    access->region = NULL;
    access->pattern = NULL;

    FOR_LANES (lane, access->lanes) {
        SimFault fault;
        if (locate_lane(access, warp, lane, &fault))
            continue;
        if (!block->observer.bad_access) {
            block->fault = fault;
            return false;
        }

        // The observer hears of every bad lane, even after one that will end the launch.
        block->observer.bad_access(block->context, &fault);
        access->lanes &= ~(1U << lane);
        if (!is_wild && block->launch->has_wild_faults && sim_fault_is_wild(&fault)) {
            block->fault = fault;
            is_wild = true;
        }
    }
    return !is_wild;
}

// Reads on a thread's behalf, unseen by the observer. Returns the bytes at a generic address, of
// which `*room` are left in the region, or NULL if the address is bad.
const void *sim_peek(const SimWarp *warp, int lane, uint64_t address, size_t *room) {
    uint64_t start = 0;
    const SimRegion *region = sim_region_near(warp->block, PTX_SPACE_GENERIC, address, &start);
    uint64_t offset = address - start;
    if (!region || offset >= region->size) {
        *room = 0;
        return NULL;
    }

    SimAccess access = {.warp = warp, .region = region};
    access.offsets[lane] = (uint32_t)offset;
    *room = region->size - offset;
    return sim_access_bytes(&access, lane);
}
