// Which of a block's accesses come before which, whatever the schedule: by barriers, by
// __syncwarp, and by locks and flags.
#pragma once

#include "sim/block.h"

// Who made an access, and when.
typedef struct {
    uint32_t block; // its number + 1; 0 for no access
    uint32_t stamp;
    uint32_t pc : 22, thread : 10;
} Mark;

enum { ORDER_MOST_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE };

// What all blocks share. Only kernels whose blocks run in order on one core use it.
typedef struct {
    uint32_t clock;
    uint32_t *releases; // by block: the last time that it wrote what may be a flag
} GridOrder;

typedef struct {
    GridOrder *grid; // NULL if the blocks can't talk
    uint32_t block, now, last_barrier;
    uint32_t whole_warp[ORDER_MOST_WARPS]; // the last __syncwarp of all its lanes
    uint32_t (*met)[WARP_SIZE];            // by thread and lane: their last partial one
    uint32_t released[SIM_MOST_BLOCK_THREADS], acquired[SIM_MOST_BLOCK_THREADS];
    bool has_flags;
} Order;

void order_begin(Order *order, const SimBlock *block);
void order_free(Order *order);

void order_barrier(Order *order);
void order_warp_barrier(Order *order, const SimWarp *warp, SimLanes lanes);

// After an access that may take a lock or see a flag, and one that may drop or raise one.
void order_acquire(Order *order, const SimWarp *warp, SimLanes lanes);
void order_release(Order *order, const SimWarp *warp, SimLanes lanes);

bool order_by_flags(const Order *order, Mark mark, uint32_t thread);

// Whether the marked access, if there is one, is sure to be over before the thread's next.
static inline bool order_is_before(const Order *order, Mark mark, uint32_t thread) {
    if (mark.block == order->block) {
        if (mark.stamp < order->last_barrier || mark.thread == thread)
            return true;
        if (mark.thread / WARP_SIZE == thread / WARP_SIZE &&
            (mark.stamp < order->whole_warp[thread / WARP_SIZE] ||
             (order->met && mark.stamp < order->met[thread][mark.thread % WARP_SIZE])))
            return true;
    }
    return !mark.block || (order->has_flags && order_by_flags(order, mark, thread));
}
