#include "analysis/happens_before.h"

#include <stdlib.h>

static uint32_t tick(HappensBefore *order) {
    return order->now = order->grid ? ++order->grid->clock : order->now + 1;
}

// Logical time only grows, so the times left by an earlier block are harmless. Only the acquire
// times must be cleared.
void order_begin(HappensBefore *order, const SimBlock *block) {
    order->block = (uint32_t)block->number + 1;
    order->last_barrier = tick(order);
    if (order->has_flags)
        memset(order->acquired, 0, sizeof order->acquired);
}

void order_free(HappensBefore *order) {
    free(order->met);
}

void order_barrier(HappensBefore *order) {
    order->last_barrier = tick(order);
    uint32_t latest = 0;
    for (int i = 0; order->has_flags && i < SIM_MOST_BLOCK_THREADS; i++)
        latest = MAX(latest, order->acquired[i]);
    for (int i = 0; latest && i < SIM_MOST_BLOCK_THREADS; i++)
        order->acquired[i] = latest;
}

void order_warp_barrier(HappensBefore *order, const SimWarp *warp, SimLanes lanes) {
    uint32_t now = tick(order), known[WARP_SIZE] = {0};
    if (lanes == warp->present) {
        order->whole_warp[warp->index] = now;
        return;
    }
    if (!order->met)
        order->met = memory_alloc(SIM_MOST_BLOCK_THREADS, sizeof *order->met);
    // Each lane inherits the orderings that the other lanes knew. Lanes that have exited count as
    // arrived.
    uint32_t(*met)[WARP_SIZE] = order->met + warp->index * WARP_SIZE;
    FOR_LANES (lane, lanes)
        for (int other = 0; other < WARP_SIZE; other++)
            known[other] =
                (lanes | ~warp->live) >> other & 1 ? now : MAX(known[other], met[lane][other]);
    FOR_LANES (lane, lanes)
        memcpy(met[lane], known, sizeof known);
}

void order_acquire(HappensBefore *order, const SimWarp *warp, SimLanes lanes) {
    uint32_t now = tick(order);
    order->has_flags = true;
    FOR_LANES (lane, lanes)
        order->acquired[warp->index * WARP_SIZE + lane] = now;
}

void order_release(HappensBefore *order, const SimWarp *warp, SimLanes lanes) {
    uint32_t now = tick(order);
    FOR_LANES (lane, lanes)
        order->released[warp->index * WARP_SIZE + lane] = now;
    if (order->grid)
        order->grid->releases[order->block - 1] = now;
}

// Whether a release and an acquire both came after the access of `epoch`, and so may order it
// before the thread's next access. Not checking that both used the same lock can hide a race, but
// can't invent one.
bool order_by_flags(const HappensBefore *order, AccessEpoch epoch, uint32_t thread) {
    uint32_t released = epoch.block == order->block ? order->released[epoch.thread]
                        : order->grid               ? order->grid->releases[epoch.block - 1]
                                                    : 0;
    return released > epoch.stamp && order->acquired[thread] > epoch.stamp;
}
