// Learns an access's *pattern*, when it does not repeat the last one. That is each lane's
// *distance* in bytes from the lowest address, with all lanes in one *region*, or array. A kernel
// with scattered accesses comes here every time, so these loops too must vectorise. That is why
// they have masks of all ones or all zeros in place of branches.
#include "sim/ops/checking.h"

// For each vector's worth of lanes, finds the *window*: the range of words that the active ones
// access. The pattern `has_windows` if each fits in one of the CPU's vectors.
static void find_windows(SimPattern *pattern) {
    pattern->has_windows = true;
    pattern->is_broadcast = true;
    for (int vector = 0; vector < VECTORS_PER_WARP; vector++) {
        uint32_t low = UINT32_MAX;
        uint32_t high = 0;
        for (int i = vector * VECTOR_LANES; i < (vector + 1) * VECTOR_LANES; i++) {
            low = MIN(low, pattern->distances[i] | (uint32_t)~mask_of(pattern->lanes, i));
            high = MAX(high, pattern->distances[i]);
        }
        low = MIN(low, high); // in case none of the lanes is active

        pattern->window_starts[vector] = low;
        pattern->window_words[vector] = (uint8_t)((high - low) / SIM_WORD_BYTES + 1);
        pattern->is_broadcast &= high == low;
        pattern->has_windows &= high - low < SIM_WORD_BYTES * VECTOR_LANES;
    }
}

// Finds the lanes that access the bytes just after those of the lane before, and those that access
// the same bytes as both of the two lanes before.
static void find_neighbours(SimPattern *pattern, uint32_t width) {
    uint32_t before[1 + WARP_SIZE] = {0};
    memcpy(before + 1, pattern->distances, sizeof pattern->distances);

    int32_t follows[WARP_SIZE];
    int32_t equals[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++) {
        follows[i] = mask_if(pattern->distances[i] == before[i] + width);
        equals[i] = mask_if(pattern->distances[i] == before[i]);
    }

    SimLanes after_active = pattern->lanes & pattern->lanes << 1;
    SimLanes same = lanes_of(equals) & after_active;
    pattern->adjacent = lanes_of(follows) & after_active;
    pattern->redundant = same & same << 1;
}

// Where the lanes of an access lie in a region.
typedef struct {
    uint32_t offsets[WARP_SIZE];
    uint32_t low, high; // of the active lanes
} LaneOffsets;

// Finds each lane's offset from `origin`. Returns false if an active lane's is misaligned, or does
// not fit in 32 bits.
static bool find_offsets(LaneOffsets *found, const SimOp *op, const SimWarp *warp, SimLanes lanes,
                         uint64_t origin) {
    uint64_t addresses[WARP_SIZE];
    read_wide(warp, op->in[0], addresses);

    uint32_t upper_bits = op->in[0].bytes == 8 ? UINT32_MAX : 0; // a 32-bit address wraps around
    uint32_t alignment_bits = op->width - 1;
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    uint32_t wrong = 0;
    for (int i = 0; i < WARP_SIZE; i++) {
        uint32_t active = (uint32_t)mask_of(lanes, i);
        uint32_t offset = (uint32_t)(addresses[i] - origin);
        uint32_t upper = (uint32_t)((addresses[i] - origin) >> 32);
        found->offsets[i] = offset;
        wrong |= ((upper & upper_bits) | (offset & alignment_bits)) & active;
        low = MIN(low, offset | ~active);
        high = MAX(high, offset & active);
    }

    found->low = low;
    found->high = high;
    return !wrong;
}

static void set_distances(SimPattern *pattern, const LaneOffsets *found, SimLanes lanes) {
    int32_t is_lowest[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++) {
        pattern->distances[i] = (found->offsets[i] - found->low) & (uint32_t)mask_of(lanes, i);
        is_lowest[i] = mask_if(found->offsets[i] == found->low);
    }
    pattern->lanes = lanes;
    pattern->lowest = sim_first_lane(lanes_of(is_lowest) & lanes);
    pattern->first_distance = pattern->distances[sim_first_lane(lanes)];
}

// Returns false, and leaves no pattern, unless all the lanes are valid and in one region. FOR_CODE
// adds the kind of CPU to the name, as this file is compiled once for each.
bool FOR_CODE(sim_learn_pattern)(SimPattern *pattern, const SimOp *op, const SimWarp *warp,
                                 SimLanes lanes) {
    // Loads that were only counted under the old pattern must be reported before that is lost.
    if (pattern->is_muted)
        sim_unmute(warp->block, op);
    pattern->lanes = 0;

    // All lanes must be in the first lane's region.
    uint64_t start;
    uint64_t first = sim_access_address(op, warp, sim_first_lane(lanes));
    const SimRegion *region = sim_region_near(warp->block, op->space, first, &start);
    if (!region || region->size < op->width || region->offset & (op->width - 1))
        return false;
    uint64_t origin = start - op->displacement; // the address operand that would give `start`
    LaneOffsets found;
    if (!find_offsets(&found, op, warp, lanes, origin) || found.high > region->size - op->width)
        return false;

    set_distances(pattern, &found, lanes);
    pattern->region = region;
    pattern->bytes = region->space == PTX_SPACE_LOCAL ? NULL : region->bytes;
    pattern->origin = origin;
    pattern->span = found.high - found.low + op->width;
    pattern->highest_offset = region->size - pattern->span;
    pattern->serial = ++warp->block->last_serial;
    find_neighbours(pattern, op->width);
    find_windows(pattern);
    return true;
}
