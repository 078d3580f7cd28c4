// Barriers and __syncwarp need only a logical time each: an access that is older than the last one
// that two threads shared is ordered. Vector clocks are used only for fences and flags, so most
// kernels never make one. A clock's key names a *member* of a block: a thread, a whole warp or all
// its threads. That member's accesses before the key's time are in the clock.
//
// A fence makes a thread's earlier accesses *fenced*, within its *reach*, which is the block or the
// whole device. A later write of a flag *releases* those, and a thread that reads the flag
// *acquires* them.
#include "analysis/hazards/happens_before.h"

#include "base/bits.h"

#include <stdlib.h>

// The members of a block are numbered: first its threads, then its warps, and then the whole.
enum {
    FIRST_WARP_MEMBER = SIM_MOST_BLOCK_THREADS,
    WHOLE_BLOCK_MEMBER = FIRST_WARP_MEMBER + MOST_BLOCK_WARPS,
    MEMBER_BITS = 11,
};

static const SimLanes every_lane = ~0U;

static uint64_t key_of(uint32_t block, int member) {
    return (uint64_t)block << MEMBER_BITS | (uint64_t)member;
}

// Adds to a clock the accesses that a member of the present block made before `time`.
static void add_member(const HappensBefore *order, VectorClock **clock, int member, uint32_t time) {
    vector_clock_raise(clock, key_of(order->block, member), time);
}

static void replace_clock(VectorClock **clock, VectorClock *other) {
    vector_clock_clear(clock);
    vector_clock_join(clock, other);
}

// Returns a thread's clocks, and makes those of all threads if there are none yet.
static ThreadClocks *clocks_of(HappensBefore *order, int thread) {
    if (!order->threads)
        order->threads = memory_alloc((size_t)order->thread_count, sizeof(ThreadClocks));
    return &order->threads[thread];
}

static void forget_clocks(HappensBefore *order) {
    for (int reach = 0; reach < FENCE_REACHES; reach++)
        vector_clock_clear(&order->fenced[reach]);
    flags_clear(&order->block_flags);
    if (!order->threads)
        return;

    for (int i = 0; i < order->thread_count; i++) {
        vector_clock_clear(&order->threads[i].acquired);
        for (int reach = 0; reach < FENCE_REACHES; reach++)
            vector_clock_clear(&order->threads[i].fenced[reach].others);
    }
    free(order->threads);
    order->threads = NULL;
}

// Logical time only grows, so the times of __syncwarp that an earlier block left are harmless.
void happens_before_begin(HappensBefore *order, const SimBlock *block) {
    forget_clocks(order);
    order->block = (uint32_t)block->number + 1; // 0 is kept for no access at all.
    order->thread_count = block->warp_count * WARP_SIZE;
    order->last_barrier = ++order->now;
}

void happens_before_free(HappensBefore *order) {
    forget_clocks(order);
    free(order->last_partial_sync);
}

// Adds to `all` what some lanes of a warp have fenced. If the whole warp last ran a fence together,
// it takes a single key.
static void gather_fenced(const HappensBefore *order, int warp, SimLanes lanes, int reach,
                          VectorClock **all) {
    const ThreadClocks *threads = &order->threads[warp * WARP_SIZE];
    uint32_t first_time = threads[0].fenced[reach].time;
    bool is_together = lanes == every_lane;
    const VectorClock *joined = NULL; // Neighbouring lanes mostly have the very same clock.
    FOR_LANES (lane, lanes) {
        const FencedAccesses *fenced = &threads[lane].fenced[reach];
        if (fenced->time != first_time)
            is_together = false;
        if (fenced->others != joined)
            vector_clock_join(all, fenced->others);
        joined = fenced->others;
    }

    if (is_together) {
        add_member(order, all, FIRST_WARP_MEMBER + warp, first_time);
        return;
    }
    FOR_LANES (lane, lanes)
        add_member(order, all, warp * WARP_SIZE + lane, threads[lane].fenced[reach].time);
}

// Gives some threads all that any of them has acquired. They are those among `count` threads, which
// make whole warps, that are in one of `lanes`.
static void share_acquired(ThreadClocks *threads, int count, SimLanes lanes) {
    VectorClock *all = NULL;
    const VectorClock *joined = NULL;
    for (int i = 0; i < count; i++)
        if (bits_has(lanes, i % WARP_SIZE) && threads[i].acquired != joined) {
            vector_clock_join(&all, threads[i].acquired);
            joined = threads[i].acquired;
        }
    if (!all)
        return;

    for (int i = 0; i < count; i++)
        if (bits_has(lanes, i % WARP_SIZE))
            replace_clock(&threads[i].acquired, all);
    vector_clock_clear(&all);
}

// Moves what each thread has fenced into the block's own clock, from which any thread can release
// it.
static void share_fenced_in_block(HappensBefore *order, int reach) {
    for (int warp = 0; warp < order->thread_count / WARP_SIZE; warp++)
        gather_fenced(order, warp, every_lane, reach, &order->fenced[reach]);

    for (int i = 0; i < order->thread_count; i++) {
        FencedAccesses *fenced = &order->threads[i].fenced[reach];
        vector_clock_clear(&fenced->others);
        fenced->time = 0;
    }
}

void happens_before_barrier(HappensBefore *order) {
    order->last_barrier = ++order->now;
    if (!order->threads)
        return;

    share_acquired(order->threads, order->thread_count, every_lane);
    for (int reach = 0; reach < FENCE_REACHES; reach++)
        share_fenced_in_block(order, reach);
}

// Lets each of some lanes release what any of them has fenced.
static void share_fenced_in_warp(HappensBefore *order, int warp, SimLanes lanes, int reach) {
    VectorClock *all = NULL;
    gather_fenced(order, warp, lanes, reach, &all);
    if (!all)
        return;

    FOR_LANES (lane, lanes) {
        FencedAccesses *fenced = &order->threads[warp * WARP_SIZE + lane].fenced[reach];
        replace_clock(&fenced->others, all);
        fenced->time = 0;
    }
    vector_clock_clear(&all);
}

// Notes a __syncwarp of only some lanes. Each of them is now ordered after the others, and inherits
// the orderings that the others had. Lanes that have exited count as arrived.
static void note_partial_sync(HappensBefore *order, const SimWarp *warp, SimLanes lanes) {
    if (!order->last_partial_sync)
        order->last_partial_sync =
            memory_alloc(SIM_MOST_BLOCK_THREADS, sizeof *order->last_partial_sync);
    uint32_t(*by_lane)[WARP_SIZE] = &order->last_partial_sync[warp->index * WARP_SIZE];

    uint32_t latest[WARP_SIZE] = {0};
    FOR_LANES (lane, lanes)
        for (int other = 0; other < WARP_SIZE; other++)
            latest[other] = MAX(latest[other], by_lane[lane][other]);
    FOR_LANES (arrived, lanes | ~warp->live)
        latest[arrived] = order->now;

    FOR_LANES (lane, lanes)
        memcpy(by_lane[lane], latest, sizeof latest);
}

void happens_before_warp_barrier(HappensBefore *order, const SimWarp *warp, SimLanes lanes) {
    order->now++;
    if (order->threads) {
        share_acquired(&order->threads[warp->index * WARP_SIZE], WARP_SIZE, lanes);
        for (int reach = 0; reach < FENCE_REACHES; reach++)
            share_fenced_in_warp(order, warp->index, lanes, reach);
    }

    if (lanes == warp->present)
        order->last_whole_sync[warp->index] = order->now;
    else
        note_partial_sync(order, warp, lanes);
}

// Returns a new clock of the accesses of other threads that happen before a thread's next one.
static VectorClock *others_before(HappensBefore *order, int thread) {
    VectorClock *clock = NULL;
    int warp = thread / WARP_SIZE;
    add_member(order, &clock, WHOLE_BLOCK_MEMBER, order->last_barrier);
    if (order->last_whole_sync[warp] > order->last_barrier)
        add_member(order, &clock, FIRST_WARP_MEMBER + warp, order->last_whole_sync[warp]);

    for (int lane = 0; order->last_partial_sync && lane < WARP_SIZE; lane++) {
        uint32_t time = order->last_partial_sync[thread][lane];
        if (time > order->last_barrier)
            add_member(order, &clock, warp * WARP_SIZE + lane, time);
    }

    vector_clock_join(&clock, clocks_of(order, thread)->acquired);
    return clock;
}

void happens_before_fence(HappensBefore *order, const SimWarp *warp, SimLanes lanes,
                          PtxScope scope) {
    order->now++;
    int farthest = scope == PTX_SCOPE_BLOCK ? TO_BLOCK : TO_DEVICE;
    VectorClock *others = NULL;
    const VectorClock *last_acquired = NULL;
    FOR_LANES (lane, lanes) {
        int thread = warp->index * WARP_SIZE + lane;
        ThreadClocks *clocks = clocks_of(order, thread);

        // A lane mostly has the same past as the one before it, and then they share one clock.
        bool has_same_past =
            others && !order->last_partial_sync && clocks->acquired == last_acquired;
        if (!has_same_past) {
            vector_clock_clear(&others);
            others = others_before(order, thread);
            last_acquired = clocks->acquired;
        }

        for (int reach = 0; reach <= farthest; reach++) {
            vector_clock_join(&clocks->fenced[reach].others, others);
            clocks->fenced[reach].time = order->now;
        }
    }
    vector_clock_clear(&others);
}

// Returns the table for the flags of one reach, or NULL if an access does not reach that far. An
// address in shared memory never reaches the device, since it means something else in each block.
__attribute__((nonnull)) static FlagTable *flags_for(HappensBefore *order, int reach,
                                                     uint64_t address, PtxScope scope) {
    if (reach == TO_BLOCK)
        return &order->block_flags;
    bool is_shared = address <= UINT32_MAX;
    return scope == PTX_SCOPE_BLOCK || is_shared ? NULL : order->device_flags;
}

VectorClock *happens_before_acquire(HappensBefore *order, int thread, uint64_t address,
                                    PtxScope scope) {
    VectorClock *released[FENCE_REACHES] = {0};
    for (int reach = 0; reach < FENCE_REACHES; reach++) {
        const FlagTable *flags = flags_for(order, reach, address, scope);
        if (flags)
            released[reach] = flags_find(flags, address);
        if (released[reach])
            vector_clock_join(&clocks_of(order, thread)->acquired, released[reach]);
    }
    return released[TO_DEVICE];
}

void happens_before_release(HappensBefore *order, int thread, uint64_t address, PtxScope scope) {
    if (!order->threads) // There has been no fence, so nothing is ready.
        return;

    for (int reach = 0; reach < FENCE_REACHES; reach++) {
        FlagTable *flags = flags_for(order, reach, address, scope);
        if (!flags)
            continue;

        const FencedAccesses *own = &order->threads[thread].fenced[reach];
        VectorClock *ready = NULL;
        vector_clock_join(&ready, order->fenced[reach]);
        vector_clock_join(&ready, own->others);
        add_member(order, &ready, thread, own->time);

        flags_release(flags, address, ready);
        vector_clock_clear(&ready);
    }
}

bool happens_before_is_flag(const HappensBefore *order, uint64_t address) {
    return flags_find(&order->block_flags, address) ||
           (order->device_flags && flags_find(order->device_flags, address));
}

bool happens_before_is_in_clock(const VectorClock *clock, AccessEpoch epoch) {
    const int members[] = {
        WHOLE_BLOCK_MEMBER,
        epoch.thread,
        FIRST_WARP_MEMBER + epoch.thread / WARP_SIZE,
    };
    for (int i = 0; i < COUNT_OF(members); i++)
        if (epoch.time < vector_clock_at(clock, key_of(epoch.block, members[i])))
            return true;
    return false;
}
