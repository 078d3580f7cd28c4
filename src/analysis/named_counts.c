#include "analysis/named_counts.h"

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
    {"blocks", "blocks", AT(blocks)},
    {"threads", "threads", AT(threads.total)},
    {"idle-threads", "idle threads", AT(threads.idle)},
    {"warps", "warps", AT(warps.total)},
    {"full-warps", "full warps", AT(warps.full)},
    {"divergent-warps", "divergent warps", AT(warps.divergent)},
    {"idle-warps", "idle warps", AT(warps.idle)},
    {"divergent-branches", "divergent branches", AT(work.branches.divergent)},
    {"loads", "loads from global memory", AT(work.global[SIM_LOAD].values)},
    {"stores", "stores to global memory", AT(work.global[SIM_STORE].values)},
    {"atomics", "atomics in global memory", AT(work.global[SIM_ATOMIC].values)},
    {"requests", "requests to global memory", .sum = requests},
    {"sectors", "sectors", .sum = sectors},
    {"load-sectors", "sectors loaded", AT(work.global[SIM_LOAD].pieces)},
    {"store-sectors", "sectors stored", AT(work.global[SIM_STORE].pieces)},
    {"sectors-per-load", "sectors for each load request", AT(work.global[SIM_LOAD].pieces),
     AT(work.global[SIM_LOAD].requests)},
    {"sectors-per-store", "sectors for each store request", AT(work.global[SIM_STORE].pieces),
     AT(work.global[SIM_STORE].requests)},
    {"shared-loads", "loads from shared memory", AT(work.shared[SIM_LOAD].values)},
    {"shared-stores", "stores to shared memory", AT(work.shared[SIM_STORE].values)},
    {"shared-atomics", "atomics in shared memory", AT(work.shared[SIM_ATOMIC].values)},
    {"shared-requests", "requests to shared memory", .sum = shared_requests},
    {"conflicts", "bank conflicts", .sum = conflicts},
    {"conflict-ways", "passes for each shared load", AT(work.shared[SIM_LOAD].pieces),
     AT(work.shared[SIM_LOAD].ideal)},
    {"instructions", "warp instructions", AT(work.instructions)},
    {"flops", "floating-point operations", AT(work.flops)},
    {"flop-per-byte", "FLOP per byte", AT(work.flops), AT(work.global[SIM_LOAD].bytes)},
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
