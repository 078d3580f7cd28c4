#include "analysis/counters.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE };

typedef struct {
    Counts counts;
    SimLanes touched[MOST_WARPS], wrote[MOST_WARPS]; // in the block that is running
} Tally;

static void *open_tally(void *self, const SimBlock *block) {
    (void)self, (void)block;
    return memory_alloc(1, sizeof(Tally));
}

static void close_tally(void *self, void *context) {
    Counts *sum = self;
    const Counts *part = &((Tally *)context)->counts;
    sum->threads.total += part->threads.total;
    sum->threads.idle += part->threads.idle;
    sum->threads.no_output += part->threads.no_output;
    sum->warps.total += part->warps.total;
    sum->warps.full += part->warps.full;
    sum->warps.divergent += part->warps.divergent;
    sum->warps.idle += part->warps.idle;
    free(context);
}

static void count_access(void *context, const SimAccess *access) {
    Tally *tally = context;
    SimLanes global = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    tally->touched[access->warp->index] |= global;
    if (access->op->access != SIM_LOAD)
        tally->wrote[access->warp->index] |= global;
}

static void count_block(void *context, const SimBlock *block) {
    Tally *tally = context;
    Counts *counts = &tally->counts;
    for (int i = 0; i < block->warp_count; i++) {
        SimLanes present = block->warps[i].present, touched = tally->touched[i];
        counts->threads.total += (uint64_t)sim_lane_count(present);
        counts->threads.idle += (uint64_t)sim_lane_count(present & ~touched);
        counts->threads.no_output += (uint64_t)sim_lane_count(present & ~tally->wrote[i]);
        counts->warps.total++;
        counts->warps.full += touched == present;
        counts->warps.idle += touched == 0;
        counts->warps.divergent += touched != present && touched != 0;
        tally->touched[i] = tally->wrote[i] = 0;
    }
}

SimObserver counters_observer(Counts *counts) {
    return (SimObserver){counts, open_tally, close_tally, .block_end = count_block,
                         .access = count_access};
}
