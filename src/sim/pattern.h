// An access pattern: where each lane's address lies, relative to the lowest. An operation nearly
// always repeats its last pattern at another address. So a block keeps that pattern, and checks
// bounds, moves data and counts sectors for the whole warp at once. The block owns its patterns.
#pragma once

#include "sim/fault.h"

enum { SIM_WORD_BYTES = 4, SIM_MOST_WINDOWS = 4 };

// The *phase* of an access is the word of a 32-byte sector at which its lowest lane begins. Two
// accesses with the same pattern and phase cost the same.
enum { SIM_PHASE_BYTES = 32, SIM_PHASES = SIM_PHASE_BYTES / SIM_WORD_BYTES };

typedef struct {
    _Alignas(64) uint32_t distances[WARP_SIZE]; // in bytes; 0 for an inactive lane
    SimLanes lanes;                             // the active ones; 0 if there is no pattern
    int lowest;                                 // the lane whose distance is 0
    uint32_t first_distance;                    // that of the first active lane

    const SimRegion *region;
    uint8_t *bytes;          // the region's; NULL for local memory, of which each lane has its own
    uint64_t origin;         // the address operand that points to the start of the region
    uint32_t highest_offset; // the highest offset of the lowest lane that keeps all in the region
    uint32_t span;           // bytes from the lowest address to the end of the highest access

    uint32_t serial;    // no other pattern of this block has had it
    SimLanes adjacent;  // lanes whose bytes follow directly after those of the lane before
    SimLanes redundant; // lanes that have the same address as both of the two lanes before

    // The lanes are taken as many at a time as fit in one of the CPU's vectors. Their *window* is
    // the range of words that they read. If it too fits in a vector, they are served by one load
    // and a permutation.
    bool has_windows;
    bool is_broadcast; // each window is one word
    uint8_t window_words[SIM_MOST_WINDOWS];
    uint32_t window_starts[SIM_MOST_WINDOWS];

    // These are for muting.h.
    bool is_muted;
    bool is_listed;    // the operation is in the block's `muted`
    uint32_t observed; // the loads that the observer has seen since the last muting
    uint64_t muted_loads[SIM_PHASES], muted_dots[SIM_PHASES];

    // For prefetching, this has the offset at which each warp's lowest lane last loaded.
    uint32_t last_offsets[SIM_MOST_BLOCK_THREADS / WARP_SIZE];
} SimPattern;
