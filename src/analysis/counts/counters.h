// Counts what a launch's threads and warps do, by watching it in the simulator. The caller owns the
// Counts, and frees them with counts_free.
#pragma once

#include "analysis/counts/sample.h"

// Accesses to one kind of memory. A piece is a sector of global memory, or a wavefront of shared.
typedef struct {
    uint64_t values;   // one for each thread's access
    uint64_t requests; // one for each warp's
    uint64_t bytes;
    uint64_t pieces, ideal; // how many pieces were used, and the fewest possible
} Traffic;

enum { ACCESS_KINDS = SIM_ATOMIC + 1 };

// The work done by a line or a launch. The Traffic arrays are indexed by SimAccessKind.
typedef struct {
    Traffic global[ACCESS_KINDS], shared[ACCESS_KINDS];
    Traffic merged[ACCESS_KINDS]; // the same accesses as `shared`, once ptxas has merged neighbours
    struct {
        uint64_t executed, divergent;
        uint64_t scattered; // divergent, and not just at an edge of the data as a guard is
    } branches;
    // The rows of a shared array must start at a multiple of this many bytes, for its accesses.
    uint8_t row_alignment;
    bool has_library;      // some of it is the inside of a library such as CUB
    uint64_t instructions; // counted once for each warp
    uint64_t flops;        // counted once for each thread
} Work;

typedef struct {
    const char *path; // belongs to the PtxModule
    int line;
    Work work;
} LineWork;

typedef struct {
    struct {
        uint64_t total;
        uint64_t idle;      // those that never access global memory
        uint64_t no_output; // those that make no global store or atomic
    } threads;
    struct {
        uint64_t total;
        uint64_t full, divergent, idle; // none, some or all of their threads are idle
    } warps;
    Work work;
    ARRAY(LineWork) lines;      // in the order of the source
    int64_t blocks_run, blocks; // if fewer blocks were run, the counts are estimates
    bool is_cut_short;          // the launch was stopped, so the counts cover only a part of it
} Counts;

// What the counting observer works with. Each block counts as many times as its weight in the
// sample.
typedef struct {
    Counts *counts;
    const Sample *sample;
    atomic_llong *blocks_done; // counts blocks as they end, to show progress; may be NULL
} Counters;

// Returns an observer that adds to the counts. `counters` must outlive the launch.
SimObserver counters_observer(Counters *counters);
void counts_free(Counts *counts);

// Adds `part` to `sum`. The sum's lines then point to the same path strings as the part's.
void counts_add(Counts *sum, const Counts *part);

static inline bool counts_are_exact(const Counts *counts) {
    return counts->blocks_run == counts->blocks && !counts->is_cut_short;
}

// Returns the sectors or wavefronts beyond what the data needs. In shared memory those are the bank
// conflicts.
static inline uint64_t traffic_excess(Traffic traffic) {
    return traffic.pieces - traffic.ideal;
}

// Says whether traffic is worth pointing out, which it is if it takes over 1.5 times the ideal
// sectors or wavefronts.
static inline bool traffic_is_wasteful(Traffic traffic) {
    return 2 * traffic.pieces > 3 * traffic.ideal;
}

// Returns the loads, stores and atomics together.
Traffic traffic_sum(const Traffic kinds[ACCESS_KINDS]);

// Returns the arithmetic intensity: the flops for each byte loaded from global memory.
static inline double work_flop_per_byte(const Work *work) {
    uint64_t bytes = work->global[SIM_LOAD].bytes;
    return bytes ? (double)work->flops / (double)bytes : 0;
}

// Returns the flops that one thread does in an operation: 1 for an add, subtract, multiply or
// divide, 2 for a fused multiply-add, twice that for pairs, and one lane's share of a matrix
// product.
int counters_flops_of(const SimOp *op);
