// The access check: every load, store and atomic has its addresses checked here, and is shown to
// the observer. The pointers returned here belong to the block or to the simulator's memory.
#pragma once

#include "sim/block.h"

// Returns the region that an address is in or near, or NULL. `*start` gets the address of the
// region's start, which is a generic address if `address` is one.
static inline const SimRegion *sim_region_near(const SimBlock *block, PtxSpace space,
                                               uint64_t address, uint64_t *start) {
    bool is_generic = space == PTX_SPACE_GENERIC;
    uint64_t window = is_generic ? SIM_WINDOW : 0;
    if (space == PTX_SPACE_GLOBAL || space == PTX_SPACE_CONST ||
        (is_generic && !(address & SIM_WINDOW))) {
        const SimRegion *region = sim_memory_region(block->launch->memory, address);
        *start = region ? region->address : 0;
        return region;
    }
    int index = sim_variable_index((uint32_t)address);
    if (address - window > UINT32_MAX || index < 0 ||
        index >= block->launch->linked->variables.count)
        return NULL;
    const SimRegion *region = &block->variables[index];
    *start = region->address + window;
    // A device function's parameters are kept in local memory.
    bool fits = is_generic || region->space == space ||
                (space == PTX_SPACE_PARAM && region->space == PTX_SPACE_LOCAL);
    return fits ? region : NULL;
}

static inline uint64_t sim_access_address(const SimOp *op, const SimWarp *warp, int lane) {
    uint64_t address = sim_lane_value(warp, op->in[0], lane) + op->displacement;
    return op->in[0].bytes == 4 ? (uint32_t)address : address;
}

// Returns a host pointer to the bytes that one lane of an access reads or writes.
static inline uint8_t *sim_access_bytes(const SimAccess *access, int lane) {
    const SimRegion *region = sim_access_region(access, lane);
    const SimWarp *warp = access->warp;
    size_t thread = region->space == PTX_SPACE_LOCAL ? (size_t)warp->index * WARP_SIZE + lane : 0;
    return region->bytes + thread * warp->block->launch->linked->local_bytes +
           access->offsets[lane];
}

// Returns a host pointer to what a thread sees at a generic address, or NULL if the address is bad.
// `*room` gets the number of bytes from there to the end of the region. No observer is told.
const void *sim_peek(const SimWarp *warp, int lane, uint64_t address, size_t *room);

// The slow path of sim_access_check, for lanes that use different regions or have bad addresses.
bool sim_access_check_each_lane(SimAccess *access, SimWarp *warp);

// The fast path of sim_access_check: tests all lanes at once against the first lane's region, which
// nearly always holds them all. Inactive lanes get offset 0, so that a load can fetch for all 32.
static inline bool sim_access_check_all_lanes(SimAccess *access) {
    const SimOp *op = access->op;
    const SimWarp *warp = access->warp;
    SimLanes lanes = access->lanes;
    uint64_t start, first = sim_access_address(op, warp, sim_first_lane(lanes));
    const SimRegion *region = sim_region_near(warp->block, op->space, first, &start);
    if (!region || region->size < op->width || region->offset & (op->width - 1))
        return false;
    uint64_t shift = op->displacement - start;
    uint32_t *restrict offsets = access->offsets, wrong = 0;
    if (op->in[0].bytes == 4) {
        const uint32_t *addresses = sim_slot(warp, op->in[0]);
        for (int i = 0; i < WARP_SIZE; i++)
            offsets[i] = addresses[i] + (uint32_t)shift;
    } else {
        const uint64_t *addresses = sim_slot(warp, op->in[0]);
        for (int i = 0; i < WARP_SIZE; i++) {
            offsets[i] = (uint32_t)(addresses[i] + shift);
            wrong |= (uint32_t)((addresses[i] + shift) >> 32) & (0U - (lanes >> i & 1));
        }
    }
    if (lanes != ~0U)
        for (int i = 0; i < WARP_SIZE; i++)
            offsets[i] &= 0U - (lanes >> i & 1);
    uint32_t last = region->size - op->width, low_bits = op->width - 1;
    for (int i = 0; i < WARP_SIZE; i++)
        wrong |= (0U - (offsets[i] > last)) | (offsets[i] & low_bits);
    access->region = region;
    return !wrong;
}

// Checks a warp's addresses, fills in `access` and tells the observer. Returns false on a fault;
// otherwise `access->lanes` holds the lanes that may go ahead.
static inline bool sim_access_check(SimAccess *access, const SimOp *op, SimWarp *warp,
                                    SimLanes lanes) {
    access->op = op;
    access->warp = warp;
    access->lanes = lanes;
    if (!sim_access_check_all_lanes(access) && !sim_access_check_each_lane(access, warp))
        return false;
    warp->block->has_written |=
        op->access == SIM_STORE && (!access->region || access->region->space != PTX_SPACE_LOCAL ||
                                    op->source->modifiers & PTX_MOD(VOLATILE));
    if (op->polls)
        warp->block->polled = op->access == SIM_LOAD ? access->region : NULL;
    if (warp->block->observer.access && access->lanes)
        warp->block->observer.access(warp->block->context, access);
    return true;
}
