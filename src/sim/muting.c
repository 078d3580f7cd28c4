#include "sim/muting.h"

enum { LONGEST_PAUSE = 64 }; // in loads, between two tries

void sim_try_muting(SimBlock *block, const SimOp *op) {
    SimPattern *pattern = &block->patterns[op->pattern];
    uint32_t seen = ++pattern->observed;
    if ((seen & (seen - 1) && seen % LONGEST_PAUSE) || !block->observer.only_counts ||
        block->is_traced || !block->observer.only_counts(block->context, op, pattern->region))
        return;
    if (!pattern->is_listed)
        block->muted[block->muted_count++] = op;
    pattern->is_muted = pattern->is_listed = true;
    pattern->observed = 0;
}

static void tell(const SimBlock *block, const SimOp *op, const SimPattern *pattern, uint32_t offset,
                 uint64_t count) {
    if (!count || !block->observer.muted_loads)
        return;
    SimAccess access;
    access.op = op;
    access.warp = block->warps;
    access.lanes = pattern->lanes;
    access.region = pattern->region;
    access.pattern = pattern;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        access.offsets[lane] = offset % SIM_PHASE_BYTES + pattern->distances[lane];
    block->observer.muted_loads(block->context, &access, count);
}

// All the terms of a dot product are counted in the patterns of its first two loads.
static void tell_dot(const SimBlock *block, const SimOp *first, uint32_t offset, uint64_t count) {
    const SimDot *dot = first->dot;
    int side = first == dot->loads[1];
    for (int term = 0; term < dot->term_count; term++)
        tell(block, first + dot->terms[term][side].ops_after, &block->patterns[first->pattern],
             offset + (uint32_t)dot->terms[term][side].displacement, count);
}

void sim_unmute(SimBlock *block, const SimOp *op) {
    SimPattern *pattern = &block->patterns[op->pattern];
    for (uint32_t phase = 0; phase < SIM_PHASES; phase++) {
        tell(block, op, pattern, 4 * phase, pattern->muted_loads[phase]);
        if (pattern->muted_dots[phase])
            tell_dot(block, op, 4 * phase, pattern->muted_dots[phase]);
        pattern->muted_loads[phase] = pattern->muted_dots[phase] = 0;
    }
    pattern->is_muted = false;
}

void sim_unmute_all(SimBlock *block) {
    while (block->muted_count) {
        const SimOp *op = block->muted[--block->muted_count];
        sim_unmute(block, op);
        block->patterns[op->pattern].is_listed = false;
    }
}
