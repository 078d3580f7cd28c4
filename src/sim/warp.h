// One warp while it runs: its registers, and where each of its lanes is in the kernel. A warp
// belongs to its block (block.h), and so does all that the pointers returned here lead to.
#pragma once

#include "sim/fault.h"
#include "sim/pattern.h"

typedef struct SimBlock SimBlock;

typedef enum { SIM_READY, SIM_AT_BARRIER, SIM_AT_COLLECTIVE } SimWait;

// Lanes of a warp that are at the same operation.
typedef struct {
    uint32_t pc;   // the operation's index
    uint32_t rank; // the group with the lowest runs first
    SimLanes lanes;
    SimWait wait;
    bool has_yielded; // it lets the other groups run first, whatever their ranks
} SimGroup;

struct SimWarp {
    uint8_t *banks[SIM_BANKS];
    SimBlock *block;
    int index;
    SimLanes present, live; // the lanes that exist, and those that have not exited
    SimPattern *patterns;   // the block's
    int group_count;
    SimGroup groups[WARP_SIZE];

    int fuel;         // loop iterations left before the warp yields to other warps
    uint32_t refuels; // how often a loop that does not poll has used up the fuel
    bool has_peeked;  // in this loop iteration it ran an atomic add or OR that changed nothing

    SimLanes carry;                          // each lane's carry flag
    SimLanes muted_lanes;                    // those that have made a muted load from global memory
    _Alignas(64) uint64_t result[WARP_SIZE]; // of an operation that only some lanes run
};

// Returns the lowest lane of a set, which must not be empty.
static inline int sim_first_lane(SimLanes lanes) {
    return __builtin_ctz(lanes);
}

static inline int sim_lane_count(SimLanes lanes) {
    return __builtin_popcount(lanes);
}

// Returns the set of the lanes from 0 to `count` - 1. The count must be 1 or more.
static inline SimLanes sim_lowest_lanes(int count) {
    return ~0U >> (WARP_SIZE - count);
}

// Loops over the lanes of a set, lowest first. The outer loop runs once, and only declares the set
// of the lanes that are left.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `lane`
#define FOR_LANES(lane, lanes)                                                                     \
    for (SimLanes lane##_left = (lanes), lane##_more = 1; lane##_more; lane##_more = 0)            \
        for (int lane = 0; lane##_left && ((lane) = sim_first_lane(lane##_left), true);            \
             lane##_left &= lane##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)

// Returns where an operand's values are, with lane 0 first.
static inline void *sim_slot(const SimWarp *warp, SimSlot slot) {
    return warp->banks[slot.bank] + slot.offset;
}

// Returns the lanes in which a predicate operand is true.
static inline SimLanes sim_predicate(const SimWarp *warp, SimSlot slot) {
    SimLanes flipped = 0U - slot.negated; // all lanes or none, without a branch
    return *(const SimLanes *)sim_slot(warp, slot) ^ flipped;
}

// These two read and write one lane of an operand of any width. A predicate's value is 0 or 1.
static inline uint64_t sim_lane_value(const SimWarp *warp, SimSlot slot, int lane) {
    if (slot.bytes == 0)
        return sim_predicate(warp, slot) >> lane & 1;
    return slot.bytes == 8 ? ((const uint64_t *)sim_slot(warp, slot))[lane]
                           : ((const uint32_t *)sim_slot(warp, slot))[lane];
}

static inline void sim_set_lane(const SimWarp *warp, SimSlot slot, int lane, uint64_t value) {
    void *lanes = sim_slot(warp, slot);
    if (slot.bytes == 0)
        *(SimLanes *)lanes = (*(SimLanes *)lanes & ~(1U << lane)) | (SimLanes)(value & 1) << lane;
    else if (slot.bytes == 8)
        ((uint64_t *)lanes)[lane] = value;
    else
        ((uint32_t *)lanes)[lane] = (uint32_t)value;
}

// Returns the lanes that one lane names in a collective operation's mask.
static inline SimLanes sim_collective_mask(const SimOp *op, const SimWarp *warp, int lane) {
    const SimLanes *masks = sim_slot(warp, op->in[op->in_count - 1]);
    return masks[lane];
}

// Returns the lane from which a shuffle reads, or -1 if that is out of range and the lane keeps its
// own value. The third input has the bound in its lowest byte. Its second byte has the bits of a
// lane's number that choose a segment of the warp.
static inline int sim_shuffle_source(const SimOp *op, const SimWarp *warp, int lane) {
    enum { LANE_BITS = WARP_SIZE - 1 };
    const uint32_t *steps = sim_slot(warp, op->in[1]);
    const uint32_t *limits = sim_slot(warp, op->in[2]);
    int step = (int)(steps[lane] & LANE_BITS);
    int segment_bits = (int)(limits[lane] >> 8 & LANE_BITS);
    int segment = lane & segment_bits;
    int bound = segment | ((int)(limits[lane] & LANE_BITS) & ~segment_bits);

    PtxModifiers how = op->source->modifiers;
    if (how & PTX_MOD(UP))
        return lane - step >= bound ? lane - step : -1;

    int from = segment | (step & ~segment_bits);
    if (how & PTX_MOD(DOWN))
        from = lane + step;
    else if (how & PTX_MOD(BFLY))
        from = lane ^ step;
    return from <= bound ? from : -1;
}
