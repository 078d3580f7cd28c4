// The quick way through the access check: all lanes at once, by the operation's last pattern. The
// patterns belong to the block, and the caller provides the SimAccess.
#pragma once

#include "sim/access_check.h"
#include "sim/muting.h"
#include "sim/ops/lanes.h"

// Works out the pattern of an access. Returns false, and leaves no pattern, unless all the lanes
// have valid addresses in one region.
bool FOR_CODE(sim_learn_pattern)(SimPattern *pattern, const SimOp *op, const SimWarp *warp,
                                 SimLanes lanes);

// Says whether an access repeats a pattern and is valid. If so, `*offset` is that of its lowest
// lane.
__attribute__((always_inline)) static inline bool fits_pattern(const SimPattern *pattern,
                                                               const SimOp *op, const SimWarp *warp,
                                                               SimLanes lanes, uint32_t *offset) {
    const void *addresses = sim_slot(warp, op->in[0]);
    uint64_t from_start;
    bool repeats;
    if (op->in[0].bytes == 4) {
        uint32_t lowest =
            ((const uint32_t *)addresses)[sim_first_lane(lanes)] - pattern->first_distance;
        from_start = lowest - (uint32_t)pattern->origin;
        repeats = has_distances(pattern, addresses, 4, lowest, lanes);
    } else {
        uint64_t lowest =
            ((const uint64_t *)addresses)[sim_first_lane(lanes)] - pattern->first_distance;
        from_start = lowest - pattern->origin;
        repeats = has_distances(pattern, addresses, 8, lowest, lanes);
    }

    *offset = (uint32_t)from_start;
    return repeats && lanes == pattern->lanes && from_start <= pattern->highest_offset &&
           !(from_start & (op->width - 1));
}

static inline SimPattern *pattern_of(const SimOp *op, const SimWarp *warp) {
    return &warp->patterns[op->pattern];
}

// Fills in an access that has a pattern, with its lowest lane at an offset.
__attribute__((always_inline)) static inline void
describe_access(SimAccess *access, const SimOp *op, const SimWarp *warp, const SimPattern *pattern,
                uint32_t offset) {
    access->op = op;
    access->warp = warp;
    access->lanes = pattern->lanes;
    access->region = pattern->region;
    access->pattern = pattern;

    uint32_t *restrict offsets = access->offsets;
    const uint32_t *restrict distances = pattern->distances;
    for (int i = 0; i < WARP_SIZE; i++)
        offsets[i] = offset + distances[i];
}

// Notes what the detection of deadlock needs to know of an access: whether it is a store that might
// end a wait, and which array it polls.
static inline void note_progress(SimBlock *block, const SimAccess *access, const SimOp *op) {
    if (op->access == SIM_STORE) {
        bool is_local = access->region && access->region->space == PTX_SPACE_LOCAL;
        if (!is_local || op->source->modifiers & PTX_MOD(VOLATILE))
            block->has_written = true;
    }
    if (op->polls)
        block->polled = op->access == SIM_LOAD ? access->region : NULL;
}

// Checks a warp's addresses, fills in `access` and tells the observer. Returns false on a fault;
// otherwise `access->lanes` holds the lanes that may go ahead. If the access has a pattern, the
// offsets of inactive lanes are valid too.
static inline bool sim_access_check(SimAccess *access, const SimOp *op, SimWarp *warp,
                                    SimLanes lanes) {
    SimBlock *block = warp->block;
    SimPattern *pattern = pattern_of(op, warp);
    uint32_t offset;
    if (fits_pattern(pattern, op, warp, lanes, &offset)) {
        describe_access(access, op, warp, pattern, offset);
    } else if (FOR_CODE(sim_learn_pattern)(pattern, op, warp, lanes)) {
        uint64_t lowest = sim_lane_value(warp, op->in[0], pattern->lowest);
        describe_access(access, op, warp, pattern, (uint32_t)(lowest - pattern->origin));
    } else {
        access->op = op;
        access->warp = warp;
        access->lanes = lanes;
        if (!sim_access_check_each_lane(access, warp))
            return false;
    }

    note_progress(block, access, op);
    if (block->observer.access && access->lanes)
        block->observer.access(block->context, access);
    return true;
}
