#include "analysis/hazards/happens_before.h"

#include <stdlib.h>

// A key of a vector clock names a block, and in it a thread, a warp or all of its threads.
enum { FIRST_WARP = SIM_MOST_BLOCK_THREADS, ALL_THREADS = FIRST_WARP + MOST_BLOCK_WARPS };

static uint64_t key_of(uint32_t block, int member) {
    return (uint64_t)block << 11 | (uint64_t)member;
}

static ThreadClocks *clocks_of(HappensBefore *order, int thread) {
    if (!order->threads)
        order->threads = memory_alloc((size_t)order->thread_count, sizeof(ThreadClocks));
    return &order->threads[thread];
}

static void forget_flags(HappensBefore *order) {
    for (int reach = 0; reach < FENCE_REACHES; reach++)
        vector_clock_clear(&order->fenced[reach]);
    for (int i = 0; order->threads && i < order->thread_count; i++) {
        vector_clock_clear(&order->threads[i].acquired);
        for (int reach = 0; reach < FENCE_REACHES; reach++)
            vector_clock_clear(&order->threads[i].fenced[reach].others);
    }
    free(order->threads);
    order->threads = NULL;
    flags_clear(&order->block_flags);
}

// Logical time only grows, so the times of __syncwarp that an earlier block left are harmless.
void happens_before_begin(HappensBefore *order, const SimBlock *block) {
    forget_flags(order);
    order->block = (uint32_t)block->number + 1;
    order->thread_count = block->warp_count * WARP_SIZE;
    order->last_barrier = ++order->now;
}

void happens_before_free(HappensBefore *order) {
    forget_flags(order);
    free(order->met);
}

// Adds what some lanes of a warp have made ready to a clock. Lanes that all ran one fence together
// take a single key.
static void gather_fenced(const HappensBefore *order, int warp, SimLanes lanes, int reach,
                          VectorClock **all) {
    const ThreadClocks *threads = &order->threads[warp * WARP_SIZE];
    bool is_together = lanes == ~0U;
    FOR_LANES (lane, lanes) {
        const Fenced *own = &threads[lane].fenced[reach];
        is_together &= own->stamp == threads->fenced[reach].stamp;
        if (lane == 0 || !(lanes >> (lane - 1) & 1) ||
            own->others != threads[lane - 1].fenced[reach].others)
            vector_clock_join(all, own->others);
    }
    FOR_LANES (lane, is_together ? 1 : lanes)
        vector_clock_raise(
            all, key_of(order->block, is_together ? FIRST_WARP + warp : warp * WARP_SIZE + lane),
            threads[lane].fenced[reach].stamp);
}

// Gives each of the threads all that any of them has acquired.
static void share_acquired(ThreadClocks *threads, int count, SimLanes lanes) {
    VectorClock *all = NULL;
    VectorClock *last = NULL;
    for (int i = 0; i < count; i++)
        if (lanes >> i % WARP_SIZE & 1 && threads[i].acquired != last)
            vector_clock_join(&all, last = threads[i].acquired);
    for (int i = 0; all && i < count; i++)
        if (lanes >> i % WARP_SIZE & 1) {
            vector_clock_clear(&threads[i].acquired);
            vector_clock_join(&threads[i].acquired, all);
        }
    vector_clock_clear(&all);
}

// After a barrier, any thread can release what another made ready before it.
void happens_before_barrier(HappensBefore *order) {
    order->last_barrier = ++order->now;
    if (!order->threads)
        return;
    share_acquired(order->threads, order->thread_count, ~0U);
    for (int reach = 0; reach < FENCE_REACHES; reach++) {
        for (int warp = 0; warp < order->thread_count / WARP_SIZE; warp++)
            gather_fenced(order, warp, ~0U, reach, &order->fenced[reach]);
        for (int i = 0; i < order->thread_count; i++) {
            vector_clock_clear(&order->threads[i].fenced[reach].others);
            order->threads[i].fenced[reach].stamp = 0;
        }
    }
}

static void share_in_warp(HappensBefore *order, int warp, SimLanes lanes) {
    ThreadClocks *threads = &order->threads[warp * WARP_SIZE];
    share_acquired(threads, WARP_SIZE, lanes);
    for (int reach = 0; reach < FENCE_REACHES; reach++) {
        VectorClock *all = NULL;
        gather_fenced(order, warp, lanes, reach, &all);
        FOR_LANES (lane, all ? lanes : 0) {
            vector_clock_clear(&threads[lane].fenced[reach].others);
            vector_clock_join(&threads[lane].fenced[reach].others, all);
            threads[lane].fenced[reach].stamp = 0;
        }
        vector_clock_clear(&all);
    }
}

void happens_before_warp_barrier(HappensBefore *order, const SimWarp *warp, SimLanes lanes) {
    uint32_t now = ++order->now;
    uint32_t known[WARP_SIZE] = {0};
    if (order->threads)
        share_in_warp(order, warp->index, lanes);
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

// The accesses of other threads that happen before a thread's next one.
static VectorClock *others_before(HappensBefore *order, int thread) {
    VectorClock *clock = NULL;
    int warp = thread / WARP_SIZE;
    vector_clock_raise(&clock, key_of(order->block, ALL_THREADS), order->last_barrier);
    if (order->whole_warp[warp] > order->last_barrier)
        vector_clock_raise(&clock, key_of(order->block, FIRST_WARP + warp),
                           order->whole_warp[warp]);
    for (int lane = 0; order->met && lane < WARP_SIZE; lane++)
        if (order->met[thread][lane] > order->last_barrier)
            vector_clock_raise(&clock, key_of(order->block, warp * WARP_SIZE + lane),
                               order->met[thread][lane]);
    vector_clock_join(&clock, clocks_of(order, thread)->acquired);
    return clock;
}

void happens_before_fence(HappensBefore *order, const SimWarp *warp, SimLanes lanes,
                          PtxScope scope) {
    uint32_t now = ++order->now;
    VectorClock *others = NULL;
    VectorClock *made_from = NULL;
    FOR_LANES (lane, lanes) {
        int thread = warp->index * WARP_SIZE + lane;
        ThreadClocks *own = clocks_of(order, thread);
        if (!others || order->met || own->acquired != made_from) {
            vector_clock_clear(&others);
            others = others_before(order, thread);
            made_from = own->acquired;
        }
        for (int reach = 0; reach <= (scope == PTX_SCOPE_BLOCK ? TO_BLOCK : TO_DEVICE); reach++) {
            vector_clock_join(&own->fenced[reach].others, others);
            own->fenced[reach].stamp = now;
        }
    }
    vector_clock_clear(&others);
}

// The addresses of shared memory have 32 bits, and mean something else in each block.
__attribute__((nonnull)) static Flags *flags_for(HappensBefore *order, int reach, uint64_t address,
                                                 PtxScope scope) {
    Flags *of_device = order->device_flags;
    if (reach == TO_BLOCK)
        return &order->block_flags;
    return scope == PTX_SCOPE_BLOCK || address <= UINT32_MAX ? NULL : of_device;
}

void happens_before_acquire(HappensBefore *order, int thread, uint64_t address, PtxScope scope) {
    for (int reach = 0; reach < FENCE_REACHES; reach++) {
        const Flags *flags = flags_for(order, reach, address, scope);
        VectorClock *released = flags ? flags_find(flags, address) : NULL;
        if (released)
            vector_clock_join(&clocks_of(order, thread)->acquired, released);
    }
}

void happens_before_release(HappensBefore *order, int thread, uint64_t address, PtxScope scope) {
    for (int reach = 0; order->threads && reach < FENCE_REACHES; reach++) {
        Flags *flags = flags_for(order, reach, address, scope);
        if (!flags)
            continue;
        const Fenced *own = &order->threads[thread].fenced[reach];
        VectorClock *ready = NULL;
        vector_clock_join(&ready, order->fenced[reach]);
        vector_clock_join(&ready, own->others);
        vector_clock_raise(&ready, key_of(order->block, thread), own->stamp);
        flags_release(flags, address, ready);
        vector_clock_clear(&ready);
    }
}

bool happens_before_is_flag(const HappensBefore *order, uint64_t address) {
    return flags_find(&order->block_flags, address) ||
           (order->device_flags && flags_find(order->device_flags, address));
}

bool happens_before_by_flags(const HappensBefore *order, AccessEpoch epoch, uint32_t thread) {
    const VectorClock *acquired = order->threads[thread].acquired;
    const int members[] = {ALL_THREADS, epoch.thread, FIRST_WARP + epoch.thread / WARP_SIZE};
    for (int i = 0; acquired && i < COUNT_OF(members); i++)
        if (epoch.stamp < vector_clock_at(acquired, key_of(epoch.block, members[i])))
            return true;
    return false;
}
