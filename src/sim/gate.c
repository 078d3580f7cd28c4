#include "sim/gate.h"

bool sim_gate_each_lane(SimAccess *access, SimWarp *warp) {
    const SimOp *op = access->op;
    SimBlock *block = warp->block;
    access->region = NULL;
    FOR_LANES (lane, access->lanes) {
        uint64_t start = 0, address = sim_gate_address(op, warp, lane);
        const SimRegion *region = sim_gate_region(block, op->space, address, &start);
        uint64_t offset = address - start;
        bool inside = region && region->size >= op->width && offset <= region->size - op->width;
        if (inside && (region->offset + offset) % op->width == 0) {
            access->regions[lane] = region;
            access->offsets[lane] = (uint32_t)offset;
            continue;
        }
        SimFault fault = {inside ? SIM_FAULT_MISALIGNED : SIM_FAULT_OUT_OF_BOUNDS,
                          op,
                          block->number,
                          warp->index * WARP_SIZE + lane,
                          address,
                          region ? *region : (SimRegion){0},
                          (int64_t)offset};
        if (!block->observer.bad_access) {
            block->fault = fault;
            return false;
        }
        block->observer.bad_access(block->context, &fault);
        access->lanes &= ~(1U << lane);
    }
    return true;
}
