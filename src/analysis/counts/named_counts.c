// One table has all the names. Most of them are a field of Counts or the ratio of two fields, and
// are found by their offsets. The few that add up loads, stores and atomics have a function each.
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

#define FIELD(NAME, WORDS, field)                                                                  \
    { .name = (NAME), .words = (WORDS), .at = offsetof(Counts, field) }
#define RATIO(NAME, WORDS, field, divisor)                                                         \
    {                                                                                              \
        .name = (NAME), .words = (WORDS), .at = offsetof(Counts, field),                           \
        .per = offsetof(Counts, divisor)                                                           \
    }
#define SUM(NAME, WORDS, function)                                                                 \
    { .name = (NAME), .words = (WORDS), .sum = (function) }

static const NamedCount table[] = {
    FIELD("blocks", "blocks", blocks),
    FIELD("threads", "threads", threads.total),
    FIELD("idle-threads", "idle threads", threads.idle),
    FIELD("warps", "warps", warps.total),
    FIELD("full-warps", "full warps", warps.full),
    FIELD("divergent-warps", "divergent warps", warps.divergent),
    FIELD("idle-warps", "idle warps", warps.idle),
    FIELD("divergent-branches", "divergent branches", work.branches.divergent),
    FIELD("loads", "loads from global memory", work.global[SIM_LOAD].values),
    FIELD("stores", "stores to global memory", work.global[SIM_STORE].values),
    FIELD("atomics", "atomics in global memory", work.global[SIM_ATOMIC].values),
    SUM("requests", "requests to global memory", requests),
    SUM("sectors", "sectors", sectors),
    FIELD("load-sectors", "sectors loaded", work.global[SIM_LOAD].pieces),
    FIELD("store-sectors", "sectors stored", work.global[SIM_STORE].pieces),
    RATIO("sectors-per-load", "sectors for each load request", work.global[SIM_LOAD].pieces,
          work.global[SIM_LOAD].requests),
    RATIO("sectors-per-store", "sectors for each store request", work.global[SIM_STORE].pieces,
          work.global[SIM_STORE].requests),
    FIELD("shared-loads", "loads from shared memory", work.shared[SIM_LOAD].values),
    FIELD("shared-stores", "stores to shared memory", work.shared[SIM_STORE].values),
    FIELD("shared-atomics", "atomics in shared memory", work.shared[SIM_ATOMIC].values),
    SUM("shared-requests", "requests to shared memory", shared_requests),
    SUM("conflicts", "bank conflicts", conflicts),
    RATIO("conflict-ways", "passes for each shared load", work.shared[SIM_LOAD].pieces,
          work.shared[SIM_LOAD].ideal),
    FIELD("instructions", "warp instructions", work.instructions),
    FIELD("flops", "floating-point operations", work.flops),
    RATIO("flop-per-byte", "FLOP per byte", work.flops, work.global[SIM_LOAD].bytes),
};

const NamedCount *named_count_find(const char *name) {
    for (int i = 0; i < COUNT_OF(table); i++)
        if (strcasecmp(table[i].name, name) == 0)
            return &table[i];
    return NULL;
}

// Returns the 64-bit field at an offset in the counts.
static double count_at(const Counts *counts, size_t offset) {
    uint64_t count;
    memcpy(&count, (const char *)counts + offset, sizeof count);
    return (double)count;
}

double named_count_value(const NamedCount *count, const Counts *counts) {
    if (count->sum)
        return (double)count->sum(&counts->work);
    double divisor = count->per ? count_at(counts, count->per) : 1;
    return count_at(counts, count->at) / MAX(divisor, 1);
}
