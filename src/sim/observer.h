// How an analysis watches a launch: the hooks that the simulator calls, and the description of an
// access that it passes to them. The simulator owns all that a hook is given.
#pragma once

#include "sim/warp.h"

// One warp's load, store or atomic, just before it takes effect.
typedef struct {
    const SimOp *op;
    const SimWarp *warp;
    SimLanes lanes;            // the active lanes whose addresses are valid
    const SimRegion *region;   // the region that all lanes use, or NULL: then see `regions`
    const SimPattern *pattern; // may be NULL, and is if `region` is; valid only during the hook
    _Alignas(64) uint32_t offsets[WARP_SIZE]; // in bytes, into each lane's region
    const SimRegion *regions[WARP_SIZE];
} SimAccess;

static inline const SimRegion *sim_access_region(const SimAccess *access, int lane) {
    return access->region ? access->region : access->regions[lane];
}

static inline uint64_t sim_lane_address(const SimAccess *access, int lane) {
    return sim_access_region(access, lane)->address + access->offsets[lane];
}

// Returns the lanes of an access that go to one space, whether or not the instruction names it.
static inline SimLanes sim_access_lanes_in(const SimAccess *access, PtxSpace space) {
    if (access->region)
        return access->region->space == space ? access->lanes : 0;

    SimLanes lanes = 0;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        if (access->lanes >> lane & 1 && access->regions[lane]->space == space)
            lanes |= 1U << lane;
    return lanes;
}

// This is like sim_access_lanes_in, but of many lanes that share an address it may keep only two.
static inline SimLanes sim_access_few_lanes_in(const SimAccess *access, PtxSpace space) {
    SimLanes redundant = access->pattern ? access->pattern->redundant : 0;
    return sim_access_lanes_in(access, space) & ~redundant;
}

// Neighbouring lanes that access one unbroken range of bytes.
typedef struct {
    const SimRegion *region;
    int lane, count; // the first lane, and how many there are
    uint32_t offset, size;
} SimRun;

// Removes the first run from `*lanes`, and returns it. `*lanes` has one or more of the access's.
static inline SimRun sim_access_take_run(const SimAccess *access, SimLanes *lanes) {
    int lane = sim_first_lane(*lanes);
    SimLanes adjacent = access->pattern ? access->pattern->adjacent & *lanes : 0;
    int followers = __builtin_ctz(~(adjacent >> lane >> 1));
    int count = 1 + followers;

    *lanes &= ~(sim_lowest_lanes(count) << lane);
    return (SimRun){
        .region = sim_access_region(access, lane),
        .lane = lane,
        .count = count,
        .offset = access->offsets[lane],
        .size = (uint32_t)count * access->op->width,
    };
}

// Hooks through which an analysis watches a launch; any of them may be NULL.
typedef struct {
    // Blocks run on several cores, so `open` makes a context for each block that is running at the
    // same time, and later blocks reuse it. Without `open`, the context is `self`. `close` is
    // called under a lock.
    void *self;
    void *(*open)(void *self, const SimBlock *block);
    void (*close)(void *self, void *context);

    void (*block_begin)(void *context, const SimBlock *block);
    void (*block_end)(void *context, const SimBlock *block);
    void (*access)(void *context, const SimAccess *access);

    // This is called when `lanes` come to a conditional jump, which those in `taken` take.
    void (*branch)(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                   SimLanes taken);

    // This is called after some lanes have run a basic block, from `first` to `last`.
    void (*run)(void *context, const SimOp *first, const SimOp *last, const SimWarp *warp,
                SimLanes lanes);

    // These are called as the threads at a __syncthreads or a __syncwarp are released.
    void (*barrier)(void *context, const SimBlock *block);
    void (*warp_barrier)(void *context, const SimWarp *warp, SimLanes lanes);

    // With this hook a bad access doesn't end the launch: a load gives 0 and a store is dropped.
    void (*bad_access)(void *context, const SimFault *fault);

    // This is called after an integer division or remainder, for the lanes that divided by zero.
    void (*zero_divisor)(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes);

    void (*fence)(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes);

    // This is called when all lanes of a shuffle, a vote or the like have arrived, before it runs.
    void (*collective)(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes);

    // This is called before every operation, but only while the observer has set the block's
    // `is_traced`. `lanes` includes those that the operation's guard will leave out.
    void (*operation)(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes);

    // This is called when lanes commit a group of asynchronous copies, or wait for groups.
    void (*copy_group)(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes);

    // This says whether `access` would do nothing for an operation, so that it need not be called.
    bool (*ignores)(void *context, const SimOp *op);

    // This says whether it would be enough to count the loads that an operation's basic block makes
    // from a region, until the block ends or is traced. If so they may be muted: see muting.h.
    bool (*only_counts)(void *context, const SimOp *op, const SimRegion *region);

    // This reports `count` muted loads. Their offsets are known only modulo SIM_PHASE_BYTES.
    void (*muted_loads)(void *context, const SimAccess *access, uint64_t count);
} SimObserver;

// This `bad_access` hook does nothing. It is for an observer that only wants the launch to go on.
static inline void sim_drop_bad_access(void *context, const SimFault *fault) {
    (void)context;
    (void)fault;
}

// This `ignores` hook is for an observer of global and constant memory.
static inline bool sim_stays_in_block(void *context, const SimOp *op) {
    (void)context;
    return op->space == PTX_SPACE_SHARED || op->space == PTX_SPACE_LOCAL;
}

// This `ignores` hook is for an observer of the writes to global memory.
static inline bool sim_writes_no_global(void *context, const SimOp *op) {
    return op->access == SIM_LOAD || sim_stays_in_block(context, op);
}
