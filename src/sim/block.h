// One block while it runs: its warps, where their lanes are, and what it tells an observer. The
// block owns its warps and its shared and local memory, which the pointers returned here lead to.
#pragma once

#include "base/cancel.h"
#include "sim/fault.h"
#include "sim/pattern.h"

#include <stdatomic.h>

typedef struct SimBlock SimBlock;
typedef struct SimWriteLog SimWriteLog;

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

// The lanes of an access that go to one space, whether or not the instruction names it.
static inline SimLanes sim_access_lanes_in(const SimAccess *access, PtxSpace space) {
    if (access->region)
        return access->region->space == space ? access->lanes : 0;
    SimLanes lanes = 0;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        if (access->lanes >> lane & 1 && access->regions[lane]->space == space)
            lanes |= 1U << lane;
    return lanes;
}

// Neighbouring lanes that access one unbroken range of bytes.
typedef struct {
    const SimRegion *region;
    int lane, count; // the first lane, and how many there are
    uint32_t offset, size;
} SimRun;

// Removes the first run from `*lanes`, which are some of an access's and not none.
static inline SimRun sim_access_take_run(const SimAccess *access, SimLanes *lanes) {
    int lane = __builtin_ctz(*lanes);
    SimLanes joined = access->pattern ? access->pattern->adjacent & *lanes : 0;
    int count = 1 + __builtin_ctz(~(joined >> lane >> 1));
    *lanes &= ~(~0U >> (WARP_SIZE - count) << lane);
    return (SimRun){
        .region = sim_access_region(access, lane),
        .lane = lane,
        .count = count,
        .offset = access->offsets[lane],
        .size = (uint32_t)count * access->op->width,
    };
}

// Like sim_access_lanes_in, but where many lanes share an address it may keep only two of them.
static inline SimLanes sim_access_few_lanes_in(const SimAccess *access, PtxSpace space) {
    return sim_access_lanes_in(access, space) & ~(access->pattern ? access->pattern->redundant : 0);
}

// Hooks through which an analysis watches a launch; any of them may be NULL. Blocks run on several
// cores, so `open` makes a context for each block that is running at the same time, and later
// blocks reuse it. `close` is called under a lock.
typedef struct {
    void *self;
    void *(*open)(void *self, const SimBlock *block);
    void (*close)(void *self, void *context);
    void (*block_begin)(void *context, const SimBlock *block);
    void (*block_end)(void *context, const SimBlock *block);
    void (*access)(void *context, const SimAccess *access);
    void (*branch)(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                   SimLanes taken);
    // Called after some lanes have run a basic block, from `first` to `last`.
    void (*run)(void *context, const SimOp *first, const SimOp *last, const SimWarp *warp,
                SimLanes lanes);
    // Called just before the threads that wait at a barrier are released.
    void (*barrier)(void *context, const SimBlock *block);
    void (*warp_barrier)(void *context, const SimWarp *warp, SimLanes lanes);
    // With this hook a bad access doesn't end the launch: a load gives 0 and a store is dropped.
    void (*bad_access)(void *context, const SimFault *fault);
    void (*fence)(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes);
    // Called when the lanes of a shuffle, a vote or the like have all arrived, before it runs.
    void (*collective)(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes);
    // Called before every operation, but only while the observer has set the block's `is_traced`.
    // `lanes` includes those that the operation's guard will leave out.
    void (*operation)(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes);
    // Called when lanes commit a group of asynchronous copies, or wait for groups.
    void (*copy_group)(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes);
    // Whether `access` would do nothing for an operation, so that it need not be called.
    bool (*ignores)(void *context, const SimOp *op);
    // Whether it would be enough to count the loads that an operation's basic block makes from a
    // region, until the block ends or is traced. If so they may be muted: see muting.h.
    bool (*only_counts)(void *context, const SimOp *op, const SimRegion *region);
    // Called for `count` muted loads. Their offsets are known only modulo SIM_PHASE_BYTES.
    void (*muted_loads)(void *context, const SimAccess *access, uint64_t count);
} SimObserver;

// A `bad_access` hook that does nothing, for an observer that only wants the launch to go on.
static inline void sim_drop_bad_access(void *context, const SimFault *fault) {
    (void)context, (void)fault;
}

// Two `ignores` hooks: for an observer of global and constant memory, and for one of only its
// writes.
static inline bool sim_stays_in_block(void *context, const SimOp *op) {
    (void)context;
    return op->space == PTX_SPACE_SHARED || op->space == PTX_SPACE_LOCAL;
}

static inline bool sim_writes_no_global(void *context, const SimOp *op) {
    return op->access == SIM_LOAD || sim_stays_in_block(context, op);
}

// What a launch prints: with printf, and for a failed assert. Its owner frees the items.
typedef struct {
    ARRAY(char) text, errors;
    bool is_cut;
} SimOutput;

enum { SIM_MOST_OUTPUT_BYTES = 1 << 26, SIM_MOST_RESIDENT_BLOCKS = 4224 };

// Describes a launch. Every field after `params` may be left zero for its default.
typedef struct {
    const SimKernel *linked;
    SimMemory *memory;
    Dim3 grid, block;
    const void *params; // the kernel's arguments, linked->param_bytes long
    uint32_t dynamic_shared_bytes;
    const SimObserver *observer;
    uint64_t step_budget; // the most instructions that one block's warps may run
    Cancel *cancel;
    const atomic_bool *abandon; // like `cancel`, but set by an observer to give the run up
    int cores;
    // If not 0, only this many lanes of a warp run together from one barrier to the next. A GPU is
    // free to schedule them in that way too.
    int lanes_together;
    SimOutput *output;
    // If set, a bad access that a GPU would notice ends the launch, even with a `bad_access` hook.
    bool has_wild_faults;
    // If set, blocks that must seem to run in order may share the cores: see write_log.h.
    bool may_defer_writes;
    int most_resident; // blocks that can wait for each other at once; 0 for
                       // SIM_MOST_RESIDENT_BLOCKS
} SimLaunch;

static inline bool sim_is_cancelled(const SimLaunch *launch) {
    return cancel_poll(launch->cancel) ||
           (launch->abandon && atomic_load_explicit(launch->abandon, memory_order_relaxed));
}

typedef enum { SIM_READY, SIM_AT_BARRIER, SIM_AT_COLLECTIVE } SimWait;

// Lanes that are at the same operation.
typedef struct {
    uint32_t pc, rank;
    SimLanes lanes;
    SimWait wait;
    bool has_yielded;
} SimGroup;

struct SimWarp {
    uint8_t *banks[SIM_BANKS];
    SimBlock *block;
    int index;
    SimLanes present, live; // the lanes that exist, and those that have not exited
    SimPattern *patterns;   // the block's
    int group_count;
    SimGroup groups[WARP_SIZE];
    int fuel; // loop iterations left before the warp yields to other warps
    uint32_t refuels;
    bool has_peeked; // in this loop iteration it ran an atomic add or OR that changed nothing
    // The carry flag of each lane.
    SimLanes carry;
    SimLanes muted_lanes;                    // those that have made a muted load from global memory
    _Alignas(64) uint64_t result[WARP_SIZE]; // of an operation that only some lanes run
};

struct SimBlock {
    const SimLaunch *launch;
    SimObserver observer;
    void *context;
    int64_t number; // in the grid, x fastest
    int warp_count;
    SimWarp *warps;
    SimRegion *variables;
    SimPattern *patterns; // by each operation's `pattern`
    uint32_t last_serial; // of any pattern
    const SimOp **muted;  // the operations that have been muted in this block
    int muted_count;
    SimWriteLog *log; // NULL unless the block runs ahead of its turn
    uint8_t *shared, *local, *stacks;
    uint32_t shared_bytes;
    uint64_t steps, clock;
    // For detecting deadlock: the iterations of loops that poll memory, and whether the block has
    // changed any memory. The caller of sim_block_run clears both.
    uint64_t polls;
    bool has_written;
    bool is_polling;         // some lanes yielded, in a loop that may be waiting for other threads
    const SimRegion *polled; // what the latest volatile load of one array read; may be NULL
    bool is_traced;          // see SimObserver's `operation`
    SimFault fault;
    size_t size; // one allocation holds the block and its arrays, and its state is this many bytes
};

typedef enum { SIM_BLOCK_DONE, SIM_BLOCK_SPINS, SIM_BLOCK_FAULT } SimBlockStop;

// Allocates a block, which the caller closes. The launch must be valid, and must outlive the block.
// sim_block_start can reuse one SimBlock for any number of the grid's blocks.
SimBlock *sim_block_open(const SimLaunch *launch);
void sim_block_close(SimBlock *block);
void sim_block_start(SimBlock *block, int64_t number);

// Runs the block until it ends or faults, or until it seems to be waiting for another block. In
// that last case, SIM_BLOCK_SPINS, it can be run again.
SimBlockStop sim_block_run(SimBlock *block);

// Ends a spinning block with a deadlock fault.
void sim_block_give_up(SimBlock *block);

// Releases the threads at a barrier if all have arrived, and returns whether it did.
bool sim_block_release(SimBlock *block);

// Records a fault in the warp's block, for the first of `lanes`. Always returns false.
bool sim_warp_fault(SimWarp *warp, SimFaultKind kind, const SimOp *op, SimLanes lanes);

// Runs a warp until every lane has exited or waits, or its fuel is spent. False on a fault.
bool sim_warp_run(SimWarp *warp);

// Runs one operation for the group that is next, and then any plain jumps and exits that the
// warp's lanes have come to. False on a fault.
bool sim_warp_step(SimWarp *warp);
void sim_warp_refuel(SimWarp *warp);

// The group that would run next, or NULL if none can.
SimGroup *sim_warp_next(SimWarp *warp);

// Moves the groups that wait at a barrier past it.
void sim_warp_pass_barrier(SimWarp *warp);

static inline void *sim_slot(const SimWarp *warp, SimSlot slot) {
    return warp->banks[slot.bank] + slot.offset;
}

static inline SimLanes sim_predicate(const SimWarp *warp, SimSlot slot) {
    return *(const SimLanes *)sim_slot(warp, slot) ^ (0U - slot.negated);
}

static inline uint64_t sim_lane_value(const SimWarp *warp, SimSlot slot, int lane) {
    if (slot.bytes == 0)
        return sim_predicate(warp, slot) >> lane & 1;
    return slot.bytes == 8 ? ((const uint64_t *)sim_slot(warp, slot))[lane]
                           : ((const uint32_t *)sim_slot(warp, slot))[lane];
}

static inline int sim_first_lane(SimLanes lanes) {
    return __builtin_ctz(lanes);
}

static inline int sim_lane_count(SimLanes lanes) {
    return __builtin_popcount(lanes);
}

static inline void sim_set_lane(const SimWarp *warp, SimSlot slot, int lane, uint64_t value) {
    void *lanes = sim_slot(warp, slot);
    if (slot.bytes == 0)
        *(SimLanes *)lanes = (*(SimLanes *)lanes & ~(1U << lane)) | (SimLanes)(value & 1) << lane;
    else if (slot.bytes == 8)
        ((uint64_t *)lanes)[lane] = value;
    else
        ((uint32_t *)lanes)[lane] = (uint32_t)value;
}

// The lanes that one lane names in a collective operation's mask.
static inline SimLanes sim_collective_mask(const SimOp *op, const SimWarp *warp, int lane) {
    return ((const uint32_t *)sim_slot(warp, op->in[op->in_count - 1]))[lane];
}

// The lane from which a shuffle reads, or -1 if that is out of range and the lane keeps its own
// value.
static inline int sim_shuffle_source(const SimOp *op, const SimWarp *warp, int lane) {
    PtxModifiers how = op->source->modifiers;
    uint32_t bounds = ((const uint32_t *)sim_slot(warp, op->in[2]))[lane];
    int step = (int)(((const uint32_t *)sim_slot(warp, op->in[1]))[lane] & 31);
    int segment = (int)(bounds >> 8 & 31);
    int bound = (lane & segment) | ((int)(bounds & 31) & ~segment);
    int from = how & PTX_MOD(UP)     ? lane - step
               : how & PTX_MOD(DOWN) ? lane + step
               : how & PTX_MOD(BFLY) ? lane ^ step
                                     : (lane & segment) | (step & ~segment);
    return (how & PTX_MOD(UP) ? from >= bound : from <= bound) ? from : -1;
}

// Returns the start of a thread's local memory.
static inline uint8_t *sim_local(const SimWarp *warp, int lane) {
    return warp->block->local + ((size_t)warp->index * WARP_SIZE + (size_t)lane) *
                                    warp->block->launch->linked->local_bytes;
}

// Loops over the lanes of a set, lowest first.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `lane`
#define FOR_LANES(lane, lanes)                                                                     \
    for (SimLanes lane##_left = (lanes), lane##_more = 1; lane##_more; lane##_more = 0)            \
        for (int lane = 0; lane##_left && ((lane) = sim_first_lane(lane##_left), true);            \
             lane##_left &= lane##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)
