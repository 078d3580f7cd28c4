// The quick way through the access check: all lanes at once, by the operation's last pattern.
#pragma once

#include "sim/access_check.h"
#include "sim/muting.h"
#include "sim/ops/lanes.h"

// Works out the pattern of an access. Returns false, and leaves no pattern, unless all the lanes
// have valid addresses in one region.
bool FOR_CODE(sim_learn_pattern)(SimPattern *pattern, const SimOp *op, const SimWarp *warp,
                                 SimLanes lanes);

// Whether an access repeats a pattern and is valid. If so, `*offset` is that of its lowest lane.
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

__attribute__((always_inline)) static inline void describe(SimAccess *access, const SimOp *op,
                                                           const SimWarp *warp,
                                                           const SimPattern *pattern,
                                                           uint32_t offset) {
    access->op = op;
    access->warp = warp;
    access->lanes = pattern->lanes;
    access->region = pattern->region;
    access->pattern = pattern;
    uint32_t *restrict offsets = access->offsets;
    const uint32_t *restrict distances = pattern->distances;
    EACH_LANE(i)
    offsets[i] = offset + distances[i];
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
        describe(access, op, warp, pattern, offset);
    } else if (FOR_CODE(sim_learn_pattern)(pattern, op, warp, lanes)) {
        describe(access, op, warp, pattern,
                 (uint32_t)(sim_lane_value(warp, op->in[0], pattern->lowest) - pattern->origin));
    } else {
        access->op = op;
        access->warp = warp;
        access->lanes = lanes;
        if (!sim_access_check_each_lane(access, warp))
            return false;
    }
    block->has_written |=
        op->access == SIM_STORE && (!access->region || access->region->space != PTX_SPACE_LOCAL ||
                                    op->source->modifiers & PTX_MOD(VOLATILE));
    if (op->polls)
        block->polled = op->access == SIM_LOAD ? access->region : NULL;
    if (block->observer.access && access->lanes)
        block->observer.access(block->context, access);
    return true;
}
