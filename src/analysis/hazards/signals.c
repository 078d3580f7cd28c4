// A flag hands over other data, so it needs a fence: see happens_before.h. In a *look-back*, as in
// a scan of one pass, the word that a block waits for is itself the data: a status and a sum, which
// another block has *published* by one atomic or volatile store. That needs no fence.
//
// Such a word is computed from its block's inputs, so the reads of those have ended by then. A
// block that has taken the word may overwrite them, as when a selection is made in place. The reads
// before the publishing block's last barrier stand for those that the word was computed from.
#include "analysis/hazards/signals.h"

#include "sim/access_check.h"

#include <stdlib.h>

void signals_begin(Signals *signals) {
    if (signals->roles->polls) {
        if (!signals->held_locks)
            signals->held_locks = memory_alloc(SIM_MOST_BLOCK_THREADS, sizeof(uint64_t));
        memset(signals->held_locks, 0, SIM_MOST_BLOCK_THREADS * sizeof(uint64_t));
    }
    if (signals->follows_cache)
        stale_reads_begin(&signals->cache);
    vector_clock_clear(&signals->ended_reads);
    signals->is_in_look_back = false;
}

void signals_free(Signals *signals) {
    free(signals->held_locks);
    stale_reads_free(&signals->cache);
    vector_clock_clear(&signals->ended_reads);
}

static bool swaps_out_zero(const SimAccess *access, int lane) {
    static const uint8_t zeros[SIM_WIDEST_ACCESS];
    const SimOp *op = access->op;
    bool swaps = op->access == SIM_ATOMIC && op->source->modifiers & (PTX_MOD(CAS) | PTX_MOD(EXCH));
    return swaps && memcmp(sim_access_bytes(access, lane), zeros, op->width) == 0;
}

// A thread holds a lock from when it swaps a 0 out of it until it writes to it again.
static void note_lock_writes(Signals *signals, const SimAccess *access, SimLanes lanes) {
    FOR_LANES (lane, lanes) {
        uint64_t *held = &signals->held_locks[access->warp->index * WARP_SIZE + lane];
        if (*held == sim_lane_address(access, lane))
            *held = 0;
        else if (swaps_out_zero(access, lane))
            *held = sim_lane_address(access, lane);
    }
}

// Follows an access that may publish a word of a look-back, or take one.
static void look_back(Signals *signals, const SimAccess *access, int role) {
    const HappensBefore *order = signals->order;
    bool publishes = access->op->access != SIM_LOAD && roles_is_strong(access->op);
    SimLanes lanes = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    if (!lanes || !(publishes || role & ROLE_LOOKS_BACK))
        return;

    signals->is_in_look_back = true;
    if (publishes)
        vector_clock_raise(&signals->ended_reads, order->block, order->last_barrier);
    FOR_LANES (lane, lanes) {
        uint64_t address = sim_lane_address(access, lane);
        if (publishes)
            flags_release(signals->published, address, signals->ended_reads);
        else
            vector_clock_join(&signals->ended_reads, flags_find(signals->published, address));
    }
}

static void acquire_lane(Signals *signals, const SimAccess *access, int lane) {
    const SimOp *op = access->op;
    int thread = access->warp->index * WARP_SIZE + lane;
    VectorClock *from_device = happens_before_acquire(
        signals->order, thread, sim_lane_address(access, lane), op->source->scope);
    if (from_device && signals->follows_cache)
        stale_reads_note_flag(&signals->cache, op, from_device);
}

// Releases what a lane has fenced through the address that it writes. The write is itself a fence
// if its memory order says so, or if this run adds fences to learn which races they would cure.
static void release_lane(Signals *signals, const SimAccess *access, int lane) {
    HappensBefore *order = signals->order;
    const PtxInstruction *source = access->op->source;
    if (signals->adds_fences)
        happens_before_fence(order, access->warp, 1U << lane, PTX_SCOPE_DEVICE);
    else if (source->order >= PTX_RELEASE)
        happens_before_fence(order, access->warp, 1U << lane, source->scope);

    int thread = access->warp->index * WARP_SIZE + lane;
    happens_before_release(order, thread, sim_lane_address(access, lane), source->scope);
}

static void empty_cache(Signals *signals, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    if (!signals->follows_cache || op->source->scope == PTX_SCOPE_BLOCK)
        return;
    FOR_LANES (lane, lanes) {
        int thread = warp->index * WARP_SIZE + lane;
        stale_reads_note_fence(&signals->cache, happens_before_acquired(signals->order, thread));
    }
}

void signals_note_access(Signals *signals, const SimAccess *access, SimLanes lanes, int role) {
    if (signals->held_locks && access->op->access != SIM_LOAD)
        note_lock_writes(signals, access, lanes);
    if (signals->published)
        look_back(signals, access, role);

    // With no fence there is never anything to release.
    if (!signals->roles->has_fence && !signals->adds_fences)
        return;
    FOR_LANES (lane, lanes) {
        if (role & ROLE_ACQUIRES)
            acquire_lane(signals, access, lane);
        if (role & ROLE_RELEASES)
            release_lane(signals, access, lane);
    }

    PtxOrder order = access->op->source->order;
    if (order == PTX_ACQUIRE || order == PTX_ACQUIRE_RELEASE)
        empty_cache(signals, access->warp, access->op, lanes);
}

void signals_note_fence(Signals *signals, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    happens_before_fence(signals->order, warp, lanes, op->source->scope);
    empty_cache(signals, warp, op, lanes);
}
