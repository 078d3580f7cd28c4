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
    bool is_allocation = space == PTX_SPACE_GLOBAL || space == PTX_SPACE_CONST ||
                         (is_generic && !(address & SIM_WINDOW));
    if (is_allocation) {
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

// Returns the address that one lane of a load, a store or an atomic uses.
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

// Checks the lanes of an access one by one, for when they use different regions or have bad
// addresses. Returns false on a fault. The quick way for all other accesses is in ops/checking.h.
bool sim_access_check_each_lane(SimAccess *access, SimWarp *warp);
