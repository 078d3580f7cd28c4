#include "sim/access_check.h"

bool sim_access_check_each_lane(SimAccess *access, SimWarp *warp) {
    const SimOp *op = access->op;
    SimBlock *block = warp->block;
    SimFault wild = {0};
    access->region = NULL;
    access->pattern = NULL;
    FOR_LANES (lane, access->lanes) {
        uint64_t start = 0;
        uint64_t address = sim_access_address(op, warp, lane);
        const SimRegion *region = sim_region_near(block, op->space, address, &start);
        uint64_t offset = address - start;
        bool inside = region && region->size >= op->width && offset <= region->size - op->width;
        if (inside && (region->offset + offset) % op->width == 0) {
            access->regions[lane] = region;
            access->offsets[lane] = (uint32_t)offset;
            continue;
        }
        SimFault fault = {
            .kind = inside ? SIM_FAULT_MISALIGNED : SIM_FAULT_OUT_OF_BOUNDS,
            .op = op,
            .block = block->number,
            .thread = warp->index * WARP_SIZE + lane,
            .address = address,
            .region = region ? *region : (SimRegion){0},
            .offset = (int64_t)offset,
        };
        if (!block->observer.bad_access) {
            block->fault = fault;
            return false;
        }
        block->observer.bad_access(block->context, &fault);
        access->lanes &= ~(1U << lane);
        if (!wild.kind && block->launch->has_wild_faults && sim_fault_is_wild(&fault))
            wild = block->fault = fault;
    }
    return !wild.kind;
}

const void *sim_peek(const SimWarp *warp, int lane, uint64_t address, size_t *room) {
    uint64_t start = 0;
    SimAccess access = {.warp = warp,
                        .region = sim_region_near(warp->block, PTX_SPACE_GENERIC, address, &start)};
    bool is_inside = access.region && address - start < access.region->size;
    *room = is_inside ? access.region->size - (address - start) : 0;
    access.offsets[lane] = (uint32_t)(address - start);
    return is_inside ? sim_access_bytes(&access, lane) : NULL;
}
