#include "analysis/counts/named_counts.h"

#include <strings.h>

static uint64_t requests(const Work *work) {
    return traffic_sum(work->global).requests;
}

static uint64_t sectors(const Work *work) {
    return traffic_sum(work->global).pieces;
}

static uint64_t shared_requests(const Work *work) {
    return traffic_sum(work->shared).requests;
}

static uint64_t conflicts(const Work *work) {
    return traffic_excess(traffic_sum(work->shared));
}

#define AT(field) offsetof(Counts, field)

static const NamedCount table[] = {
    {.name = "blocks", .words = "blocks", .at = AT(blocks)},
    {.name = "threads", .words = "threads", .at = AT(threads.total)},
    {.name = "idle-threads", .words = "idle threads", .at = AT(threads.idle)},
    {.name = "warps", .words = "warps", .at = AT(warps.total)},
    {.name = "full-warps", .words = "full warps", .at = AT(warps.full)},
    {.name = "divergent-warps", .words = "divergent warps", .at = AT(warps.divergent)},
    {.name = "idle-warps", .words = "idle warps", .at = AT(warps.idle)},
    {.name = "divergent-branches",
     .words = "divergent branches",
     .at = AT(work.branches.divergent)},
    {.name = "loads", .words = "loads from global memory", .at = AT(work.global[SIM_LOAD].values)},
    {.name = "stores", .words = "stores to global memory", .at = AT(work.global[SIM_STORE].values)},
    {.name = "atomics",
     .words = "atomics in global memory",
     .at = AT(work.global[SIM_ATOMIC].values)},
    {.name = "requests", .words = "requests to global memory", .sum = requests},
    {.name = "sectors", .words = "sectors", .sum = sectors},
    {.name = "load-sectors", .words = "sectors loaded", .at = AT(work.global[SIM_LOAD].pieces)},
    {.name = "store-sectors", .words = "sectors stored", .at = AT(work.global[SIM_STORE].pieces)},
    {
        .name = "sectors-per-load",
        .words = "sectors for each load request",
        .at = AT(work.global[SIM_LOAD].pieces),
        .per = AT(work.global[SIM_LOAD].requests),
    },
    {
        .name = "sectors-per-store",
        .words = "sectors for each store request",
        .at = AT(work.global[SIM_STORE].pieces),
        .per = AT(work.global[SIM_STORE].requests),
    },
    {.name = "shared-loads",
     .words = "loads from shared memory",
     .at = AT(work.shared[SIM_LOAD].values)},
    {.name = "shared-stores",
     .words = "stores to shared memory",
     .at = AT(work.shared[SIM_STORE].values)},
    {.name = "shared-atomics",
     .words = "atomics in shared memory",
     .at = AT(work.shared[SIM_ATOMIC].values)},
    {.name = "shared-requests", .words = "requests to shared memory", .sum = shared_requests},
    {.name = "conflicts", .words = "bank conflicts", .sum = conflicts},
    {
        .name = "conflict-ways",
        .words = "passes for each shared load",
        .at = AT(work.shared[SIM_LOAD].pieces),
        .per = AT(work.shared[SIM_LOAD].ideal),
    },
    {.name = "instructions", .words = "warp instructions", .at = AT(work.instructions)},
    {.name = "flops", .words = "floating-point operations", .at = AT(work.flops)},
    {.name = "flop-per-byte",
     .words = "FLOP per byte",
     .at = AT(work.flops),
     .per = AT(work.global[SIM_LOAD].bytes)},
};

const NamedCount *named_count_find(const char *name) {
    for (int i = 0; i < COUNT_OF(table); i++)
        if (strcasecmp(table[i].name, name) == 0)
            return &table[i];
    return NULL;
}

static double count_at(const Counts *counts, size_t offset) {
    uint64_t count;
    memcpy(&count, (const char *)counts + offset, sizeof count);
    return (double)count;
}

double named_count_value(const NamedCount *count, const Counts *counts) {
    return count->sum ? (double)count->sum(&counts->work)
                      : count_at(counts, count->at) /
                            (count->per ? MAX(count_at(counts, count->per), 1) : 1);
}
