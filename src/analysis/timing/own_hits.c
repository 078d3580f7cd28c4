// Most of a kernel's hits in the L1 are a block's own. They are the same for every block that a log
// stands for, so they are found only once, by passing the log through a cache the size of one
// block's share of the L1. That spares hierarchy.c most of its work.
//
// The accesses that this cache does not serve go *onward*. A *site* is one of the kernel's loads,
// stores or atomics, and in a *round* each of a block's warps makes one request.
#include "analysis/timing/own_hits.h"

#include "analysis/timing/gpu_caches.h"

#include <stdlib.h>

#define NO_ROUND UINT32_MAX

// The hints .cg and .cv ask for a load not to be kept in the L1.
static bool bypasses_l1(const SimOp *op) {
    const PtxInstruction *source = op->source;
    bool must_be_fresh = source->order || (source->modifiers & PTX_MOD(VOLATILE));
    bool is_uncached = strstr(source->mnemonic, ".cg") || strstr(source->mnemonic, ".cv");
    return op->access != SIM_LOAD || must_be_fresh || is_uncached;
}

// Adds an access to some sectors of a line to the sums, for each of `weight` blocks.
static void count_onward(OnwardAccesses *onward, SimAccessKind kind, unsigned sectors,
                         double weight) {
    double all_sectors = weight * __builtin_popcount(sectors);
    onward->accesses += weight;
    if (kind == SIM_LOAD) {
        onward->read_sectors += all_sectors;
        onward->read_lines += weight;
    } else if (kind == SIM_STORE) {
        onward->write_sectors += all_sectors;
        onward->write_lines += weight;
    } else {
        onward->atomic_sectors += all_sectors;
    }
}

// Passes the log with this index through an empty `l1`, and keeps the accesses that it does not
// serve.
static void filter_log(OnwardAccesses *onward, const LaunchLog *log, int index, LineCache *l1) {
    const BlockLog *block = &log->blocks.items[index];
    uint32_t last_round = NO_ROUND;
    uint32_t last_onward_round = NO_ROUND;
    for (int i = 0; i < block->lines.count; i++) {
        LineAccess access = block->lines.items[i];
        OnwardSite *site = &onward->sites[access.site];
        if (access.round != last_round)
            site->rounds++;
        last_round = access.round;

        unsigned sectors = line_sectors(access.words);
        if (!site->bypasses_l1)
            sectors = line_cache_fetch(l1, access.line, sectors);
        if (!sectors)
            continue;

        if (access.round != last_onward_round)
            site->onward_rounds++;
        last_onward_round = access.round;

        // A load fetches whole sectors, whereas a store changes only its own words.
        SimAccessKind kind = log->motions[access.site].op->access;
        if (kind == SIM_LOAD)
            access.words = line_words(sectors);
        *ARRAY_PUSH(&onward->by_log[index]) = access;
        count_onward(onward, kind, sectors, block->weight);
    }
}

OnwardAccesses own_hits_remove(const LaunchLog *log, int l1_lines) {
    OnwardAccesses onward = {
        .by_log = memory_alloc((size_t)log->blocks.count, sizeof(LineAccesses)),
        .log_count = log->blocks.count,
        .sites = memory_alloc((size_t)log->site_count, sizeof(OnwardSite)),
    };
    for (int site = 0; site < log->site_count; site++)
        onward.sites[site].bypasses_l1 = bypasses_l1(log->motions[site].op);

    LineCache l1 = line_cache_open(l1_lines, L1_WAYS);
    for (int i = 0; i < log->blocks.count; i++) {
        line_cache_empty(&l1);
        filter_log(&onward, log, i, &l1);
    }
    free(l1.lines);
    return onward;
}

void own_hits_free(OnwardAccesses *onward) {
    for (int i = 0; i < onward->log_count; i++)
        free(onward->by_log[i].items);
    free(onward->by_log);
    free(onward->sites);
}
