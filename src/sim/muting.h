// Most loads repeat a pattern in an array about which the checks have nothing more to learn. Such a
// load is muted: it only adds to a count in its pattern, and the observer gets the counts later.
// The counts are in the block's patterns, so nothing here allocates.
#pragma once

#include "sim/block.h"

// Now and then, this asks the observer whether an operation may be muted, and mutes it if so. It is
// called after the observer has seen a load of words that repeated its pattern.
void sim_try_muting(SimBlock *block, const SimOp *op);

// These give the observer the counts, of one operation or of all.
void sim_unmute(SimBlock *block, const SimOp *op);
void sim_unmute_all(SimBlock *block);

// Counts a load whose lowest lane is at `offset`. `counts` is one of the pattern's two tables.
static inline void sim_count_muted(SimWarp *warp, const SimPattern *pattern, uint64_t *counts,
                                   uint32_t offset) {
    counts[offset / SIM_WORD_BYTES % SIM_PHASES]++;
    warp->muted_lanes |= pattern->region->space == PTX_SPACE_GLOBAL ? pattern->lanes : 0;
}
