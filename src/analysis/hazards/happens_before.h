// The happens-before relation of one block: which accesses are ordered before a thread's next one,
// by barriers, by __syncwarp, or by locks and flags. The caller owns a HappensBefore, which starts
// as zero, and frees it with happens_before_free.
//
// A fence makes the thread's earlier accesses ready to be released. A later write of a flag
// releases them through its address, to the threads within the fence's scope. An atomic or
// volatile read of that address acquires them. Whether that read needs a fence after it depends on
// a GPU's caches, and is left to stale_reads.h.
#pragma once

#include "analysis/hazards/flags.h"
#include "sim/block.h"

// An epoch says which thread made an access, by which operation, and at what logical time.
typedef struct {
    uint32_t block; // its number + 1; 0 for no access
    uint32_t time;
    uint32_t pc : 22, thread : 10;
} AccessEpoch;

enum { MOST_BLOCK_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE };

// A fence *reaches* the threads of its own block, and perhaps those of the whole device.
enum { TO_BLOCK, TO_DEVICE, FENCE_REACHES };

// The accesses that a thread's fences have made ready to be released.
typedef struct {
    uint32_t time;       // its own accesses before this time
    VectorClock *others; // those of other threads that happened before the fences
} FencedAccesses;

typedef struct {
    VectorClock *acquired;
    FencedAccesses fenced[FENCE_REACHES];
} ThreadClocks;

typedef struct {
    uint32_t block; // as in an epoch
    int thread_count;

    // The logical time moves on at each barrier, __syncwarp and fence.
    uint32_t now, last_barrier;
    uint32_t last_whole_sync[MOST_BLOCK_WARPS]; // by warp: its last __syncwarp of all lanes
    // By thread and by lane of its warp, this has the time of the last __syncwarp of only some
    // lanes that orders the two. It is NULL until there has been one.
    uint32_t (*last_partial_sync)[WARP_SIZE];

    ThreadClocks *threads;              // NULL until the block has run a fence or acquired anything
    VectorClock *fenced[FENCE_REACHES]; // by any thread, before the last barrier
    FlagTable block_flags;
    FlagTable *device_flags; // shared by all blocks; NULL unless they run in order on one core
} HappensBefore;

// Starts on another block.
void happens_before_begin(HappensBefore *order, const SimBlock *block);
void happens_before_free(HappensBefore *order);

// These note a __syncthreads, a __syncwarp of some lanes, and a fence by some lanes.
void happens_before_barrier(HappensBefore *order);
void happens_before_warp_barrier(HappensBefore *order, const SimWarp *warp, SimLanes lanes);
void happens_before_fence(HappensBefore *order, const SimWarp *warp, SimLanes lanes,
                          PtxScope scope);

// These note one thread's read or write of what may be a flag. `scope` is that of the access. The
// first returns what has been released there to the whole device, or NULL; the flag still owns it.
VectorClock *happens_before_acquire(HappensBefore *order, int thread, uint64_t address,
                                    PtxScope scope);
void happens_before_release(HappensBefore *order, int thread, uint64_t address, PtxScope scope);

// Whether anything has been released through an address.
bool happens_before_is_flag(const HappensBefore *order, uint64_t address);

// Returns what a thread has acquired, or NULL for nothing. The thread still owns it.
static inline VectorClock *happens_before_acquired(const HappensBefore *order, int thread) {
    return order->threads ? order->threads[thread].acquired : NULL;
}

// Whether a clock, which may be empty, has the access of `epoch`.
bool happens_before_is_in_clock(const VectorClock *clock, AccessEpoch epoch);

// Whether program order, a barrier or a __syncwarp orders an access of this block before a thread.
static inline bool happens_before_in_block(const HappensBefore *order, AccessEpoch epoch,
                                           uint32_t thread) {
    if (epoch.time < order->last_barrier || epoch.thread == thread)
        return true;
    if (epoch.thread / WARP_SIZE != thread / WARP_SIZE)
        return false;
    if (epoch.time < order->last_whole_sync[thread / WARP_SIZE])
        return true;
    return order->last_partial_sync &&
           epoch.time < order->last_partial_sync[thread][epoch.thread % WARP_SIZE];
}

// Whether the access of `epoch` happens before the thread's next access. An empty epoch does.
static inline bool happens_before(const HappensBefore *order, AccessEpoch epoch, uint32_t thread) {
    if (epoch.block == order->block && happens_before_in_block(order, epoch, thread))
        return true;
    if (!epoch.block)
        return true;
    return order->threads && happens_before_is_in_clock(order->threads[thread].acquired, epoch);
}
