#include "sim/ops/checking.h"

static void find_windows(SimPattern *pattern) {
    pattern->has_windows = pattern->is_broadcast = true;
    for (int group = 0; group < VECTORS_PER_WARP; group++) {
        uint32_t low = UINT32_MAX;
        uint32_t high = 0;
        for (int i = group * VECTOR_LANES; i < (group + 1) * VECTOR_LANES; i++) {
            low = MIN(low, pattern->distances[i] | (uint32_t)~mask_of(pattern->lanes, i));
            high = MAX(high, pattern->distances[i]);
        }
        low = MIN(low, high);
        pattern->window_starts[group] = low;
        pattern->window_words[group] = (uint8_t)((high - low) / 4 + 1);
        pattern->is_broadcast &= high == low;
        pattern->has_windows &= high - low < 4 * VECTOR_LANES;
    }
}

static void find_neighbours(SimPattern *pattern, uint32_t width) {
    uint32_t before[1 + WARP_SIZE] = {0};
    int32_t follows[WARP_SIZE];
    int32_t equals[WARP_SIZE];
    memcpy(before + 1, pattern->distances, sizeof pattern->distances);
    EACH_LANE(i)
    {
        follows[i] = -(pattern->distances[i] == before[i] + width);
        equals[i] = -(pattern->distances[i] == before[i]);
    }
    SimLanes pairs = pattern->lanes & pattern->lanes << 1;
    SimLanes same = lanes_of(equals) & pairs;
    pattern->adjacent = lanes_of(follows) & pairs;
    pattern->redundant = same & same << 1;
}

bool FOR_CODE(sim_learn_pattern)(SimPattern *pattern, const SimOp *op, const SimWarp *warp,
                                 SimLanes lanes) {
    if (pattern->is_muted)
        sim_unmute(warp->block, op);
    pattern->lanes = 0;
    uint64_t start;
    uint64_t first = sim_access_address(op, warp, sim_first_lane(lanes));
    const SimRegion *region = sim_region_near(warp->block, op->space, first, &start);
    if (!region || region->size < op->width || region->offset & (op->width - 1))
        return false;
    uint64_t origin = start - op->displacement;
    uint64_t addresses[WARP_SIZE];
    uint32_t offsets[WARP_SIZE];
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    uint32_t wrong = 0;
    uint32_t upper_half = op->in[0].bytes == 8 ? UINT32_MAX : 0;
    uint32_t low_bits = op->width - 1;
    read_wide(warp, op->in[0], addresses);
    EACH_LANE(i)
    {
        uint32_t is_active = (uint32_t)mask_of(lanes, i);
        offsets[i] = (uint32_t)(addresses[i] - origin);
        wrong |=
            (((uint32_t)((addresses[i] - origin) >> 32) & upper_half) | (offsets[i] & low_bits)) &
            is_active;
        low = MIN(low, offsets[i] | ~is_active);
        high = MAX(high, offsets[i] & is_active);
    }
    if (wrong || high > region->size - op->width)
        return false;
    int32_t is_lowest[WARP_SIZE];
    EACH_LANE(i)
    {
        pattern->distances[i] = (offsets[i] - low) & (uint32_t)mask_of(lanes, i);
        is_lowest[i] = -(offsets[i] == low);
    }
    pattern->lanes = lanes;
    pattern->lowest = sim_first_lane(lanes_of(is_lowest) & lanes);
    pattern->first_distance = pattern->distances[sim_first_lane(lanes)];
    pattern->region = region;
    pattern->bytes = region->space == PTX_SPACE_LOCAL ? NULL : region->bytes;
    pattern->origin = origin;
    pattern->span = high - low + op->width;
    pattern->highest_offset = region->size - pattern->span;
    pattern->serial = ++warp->block->last_serial;
    find_neighbours(pattern, op->width);
    find_windows(pattern);
    return true;
}
