// The happens-before relation: which accesses are ordered under every schedule, by barriers, by
// __syncwarp, or by locks and flags. The caller owns a HappensBefore, and frees it with order_free.
#pragma once

#include "sim/block.h"

// An epoch: which thread made an access, by which operation, and at what logical time.
typedef struct {
    uint32_t block; // its number + 1; 0 for no access
    uint32_t stamp;
    uint32_t pc : 22, thread : 10;
} AccessEpoch;

enum { ORDER_MOST_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE };

// The logical clock that all blocks share. Only kernels whose blocks run in order on one core use
// it.
typedef struct {
    uint32_t clock;
    uint32_t *releases; // by block: the time of its last write to what may be a flag
} GridClock;

typedef struct {
    GridClock *grid; // NULL if the blocks can't communicate
    uint32_t block, now, last_barrier;
    uint32_t whole_warp[ORDER_MOST_WARPS]; // by warp: the time of its last full __syncwarp
    uint32_t (*met)[WARP_SIZE];            // by thread and lane: their last partial __syncwarp
    uint32_t released[SIM_MOST_BLOCK_THREADS], acquired[SIM_MOST_BLOCK_THREADS];
    bool has_flags;
} HappensBefore;

void order_begin(HappensBefore *order, const SimBlock *block);
void order_free(HappensBefore *order);

void order_barrier(HappensBefore *order);
void order_warp_barrier(HappensBefore *order, const SimWarp *warp, SimLanes lanes);

// Call order_acquire after an access that may take a lock or see a flag, and order_release after
// one that may release a lock or set a flag.
void order_acquire(HappensBefore *order, const SimWarp *warp, SimLanes lanes);
void order_release(HappensBefore *order, const SimWarp *warp, SimLanes lanes);

bool order_by_flags(const HappensBefore *order, AccessEpoch epoch, uint32_t thread);

// Whether the access of `epoch` happens before the thread's next access. True for an empty epoch.
static inline bool order_is_before(const HappensBefore *order, AccessEpoch epoch, uint32_t thread) {
    if (epoch.block == order->block) {
        if (epoch.stamp < order->last_barrier || epoch.thread == thread)
            return true;
        if (epoch.thread / WARP_SIZE == thread / WARP_SIZE &&
            (epoch.stamp < order->whole_warp[thread / WARP_SIZE] ||
             (order->met && epoch.stamp < order->met[thread][epoch.thread % WARP_SIZE])))
            return true;
    }
    return !epoch.block || (order->has_flags && order_by_flags(order, epoch, thread));
}
