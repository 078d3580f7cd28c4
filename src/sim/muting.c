// The *observer* is the analysis that watches a launch. A *muted* load is not shown to it, but only
// counted, and this file reports the counts later. All that a counter needs to know of a load is
// its *pattern*, how the lanes' addresses lie relative to the lowest, and its *phase*, the word of
// a 32-byte sector at which the lowest lies. So one access stands for all that share those. A load
// is muted only if the observer agrees. Asking the observer takes time too, so it is asked more and
// more rarely.
#include "sim/muting.h"

enum { LONGEST_PAUSE = 64 }; // in loads, between two tries

// The observer is asked after 1, 2, 4 and so on loads, and from then on at even intervals.
static bool is_time_to_ask(uint32_t loads) {
    bool is_power_of_two = (loads & (loads - 1)) == 0;
    return is_power_of_two || loads % LONGEST_PAUSE == 0;
}

void sim_try_muting(SimBlock *block, const SimOp *op) {
    SimPattern *pattern = &block->patterns[op->pattern];
    pattern->observed++;
    if (!is_time_to_ask(pattern->observed) || !block->observer.only_counts || block->is_traced)
        return;
    if (!block->observer.only_counts(block->context, op, pattern->region))
        return;

    if (!pattern->is_listed)
        block->muted[block->muted_count++] = op;
    pattern->is_listed = true;
    pattern->is_muted = true;
    pattern->observed = 0;
}

// Tells the observer of `count` loads that had a pattern, with the lowest lane at an offset.
static void report_loads(const SimBlock *block, const SimOp *op, const SimPattern *pattern,
                         uint32_t offset, uint64_t count) {
    if (!count || !block->observer.muted_loads)
        return;

    SimAccess access; // an initialiser would spend time on clearing `regions`
    access.op = op;
    access.warp = block->warps;
    access.lanes = pattern->lanes;
    access.region = pattern->region;
    access.pattern = pattern;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        access.offsets[lane] = offset % SIM_PHASE_BYTES + pattern->distances[lane];
    block->observer.muted_loads(block->context, &access, count);
}

// Reports all the loads on one side of a dot product, which are those of one factor of each term.
// They were counted together, in the pattern of that side's first load.
static void report_dot(const SimBlock *block, const SimOp *first, uint32_t offset, uint64_t count) {
    const SimDot *dot = first->dot;
    const SimPattern *pattern = &block->patterns[first->pattern];
    int side = first == dot->loads[0] ? 0 : 1;
    for (int term = 0; term < dot->term_count; term++) {
        SimDotLoad load = dot->terms[term][side];
        report_loads(block, first + load.ops_after, pattern, offset + (uint32_t)load.displacement,
                     count);
    }
}

// Reports an operation's counts, and has its loads shown one by one again.
void sim_unmute(SimBlock *block, const SimOp *op) {
    SimPattern *pattern = &block->patterns[op->pattern];
    for (uint32_t phase = 0; phase < SIM_PHASES; phase++) {
        uint32_t offset = SIM_WORD_BYTES * phase;
        report_loads(block, op, pattern, offset, pattern->muted_loads[phase]);
        if (pattern->muted_dots[phase])
            report_dot(block, op, offset, pattern->muted_dots[phase]);
        pattern->muted_loads[phase] = 0;
        pattern->muted_dots[phase] = 0;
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
