// The happens-before relation of one block: which accesses are ordered before a thread's next one,
// by barriers, by __syncwarp, or by locks and flags. The caller owns a HappensBefore, which starts
// as zero, and frees it with happens_before_free.
//
// A fence makes the thread's earlier accesses ready to be released. A later write of a flag
// releases them through its address, to the threads within the fence's scope. An atomic or
// volatile read of that address acquires them. PTX asks for a fence after that read too, but
// NVIDIA's own samples leave it out, so it is not required here.
#pragma once

#include "analysis/hazards/flags.h"
#include "sim/block.h"

// An epoch: which thread made an access, by which operation, and at what time of its block's clock.
typedef struct {
    uint32_t block; // its number + 1; 0 for no access
    uint32_t stamp;
    uint32_t pc : 22, thread : 10;
} AccessEpoch;

enum { MOST_BLOCK_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE };
enum { TO_BLOCK, TO_DEVICE, FENCE_REACHES };

// What a thread's fences have made ready: `others`, and its own accesses before `stamp`.
typedef struct {
    VectorClock *others;
    uint32_t stamp;
} Fenced;

typedef struct {
    VectorClock *acquired;
    Fenced fenced[FENCE_REACHES];
} ThreadClocks;

typedef struct {
    Flags *device_flags; // shared by all blocks; NULL unless they run in order on one core
    Flags block_flags;
    uint32_t block, now, last_barrier;
    uint32_t whole_warp[MOST_BLOCK_WARPS]; // by warp: the time of its last full __syncwarp
    uint32_t (*met)[WARP_SIZE];            // by thread and lane: their last partial __syncwarp
    int thread_count;
    ThreadClocks *threads;              // NULL until the block has run a fence or acquired anything
    VectorClock *fenced[FENCE_REACHES]; // by any thread, before the last barrier
} HappensBefore;

void happens_before_begin(HappensBefore *order, const SimBlock *block);
void happens_before_free(HappensBefore *order);

void happens_before_barrier(HappensBefore *order);
void happens_before_warp_barrier(HappensBefore *order, const SimWarp *warp, SimLanes lanes);
void happens_before_fence(HappensBefore *order, const SimWarp *warp, SimLanes lanes,
                          PtxScope scope);

// One thread's read or write of what may be a flag. `scope` is that of the access.
void happens_before_acquire(HappensBefore *order, int thread, uint64_t address, PtxScope scope);
void happens_before_release(HappensBefore *order, int thread, uint64_t address, PtxScope scope);

// Whether anything has been released through an address.
bool happens_before_is_flag(const HappensBefore *order, uint64_t address);

bool happens_before_by_flags(const HappensBefore *order, AccessEpoch epoch, uint32_t thread);

// Whether the access of `epoch` happens before the thread's next access. True for an empty epoch.
static inline bool happens_before(const HappensBefore *order, AccessEpoch epoch, uint32_t thread) {
    if (epoch.block == order->block) {
        if (epoch.stamp < order->last_barrier || epoch.thread == thread)
            return true;
        if (epoch.thread / WARP_SIZE == thread / WARP_SIZE &&
            (epoch.stamp < order->whole_warp[thread / WARP_SIZE] ||
             (order->met && epoch.stamp < order->met[thread][epoch.thread % WARP_SIZE])))
            return true;
    }
    return !epoch.block || (order->threads && happens_before_by_flags(order, epoch, thread));
}
