// Which of a block's accesses come before which, whatever the schedule: by barriers, by
// __syncwarp, and by locks and flags.
#pragma once

#include "sim/block.h"

// Who made an access, and when.
typedef struct {
    uint32_t block; // its number + 1; 0 for no access
    uint32_t stamp;
    uint32_t pc : 22, thread : 10;
} AccessEpoch;

enum { ORDER_MOST_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE };

// What all blocks share. Only kernels whose blocks run in order on one core use it.
typedef struct {
    uint32_t clock;
    uint32_t *releases; // by block: the last time that it wrote what may be a flag
} GridClock;

typedef struct {
    GridClock *grid; // NULL if the blocks can't talk
    uint32_t block, now, last_barrier;
    uint32_t whole_warp[ORDER_MOST_WARPS]; // the last __syncwarp of all its lanes
    uint32_t (*met)[WARP_SIZE];            // by thread and lane: their last partial one
    uint32_t released[SIM_MOST_BLOCK_THREADS], acquired[SIM_MOST_BLOCK_THREADS];
    bool has_flags;
} HappensBefore;

void order_begin(HappensBefore *order, const SimBlock *block);
void order_free(HappensBefore *order);

void order_barrier(HappensBefore *order);
void order_warp_barrier(HappensBefore *order, const SimWarp *warp, SimLanes lanes);

// After an access that may take a lock or see a flag, and one that may drop or raise one.
void order_acquire(HappensBefore *order, const SimWarp *warp, SimLanes lanes);
void order_release(HappensBefore *order, const SimWarp *warp, SimLanes lanes);

bool order_by_flags(const HappensBefore *order, AccessEpoch epoch, uint32_t thread);

// Whether the marked access, if there is one, is sure to be over before the thread's next.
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
