// Sets a block up, and runs its warps. In each *round* every warp has a turn, and runs until it
// exits, waits at a barrier or has spent its *fuel*, which is an allowance of loop iterations. When
// all wait, the barrier is released. A *group* is those lanes of a warp that are at the same
// operation.
//
// The block and all its arrays are one allocation, so that a replay can take a snapshot by copying
// bytes. What is the same for all blocks of the grid is set up once, when the block is opened.
#include "sim/block.h"

#include "sim/muting.h"
#include "sim/warp_run.h"

#include <stdlib.h>
#include <string.h>

// After this many rounds in which some lanes *polled*, or seemed to wait in a loop, a block may be
// waiting for another block.
enum { ROUNDS_BEFORE_SPIN = 64 };
// A launch that shares its thread with the screen may pause after a warp that ends, if that warp
// ran at least this many operations in one go.
enum { LONG_RUN = 4096 };
enum { CACHE_LINE = 64, SHARED_ALIGNMENT = 16 };

static const SimOp *op_of(const SimBlock *block, const SimGroup *group) {
    return &block->launch->linked->ops.items[group->pc];
}

// Returns the lanes of a special register. Those registers come first in a warp's bank.
static uint32_t *special(const SimWarp *warp, PtxSpecial which) {
    return (uint32_t *)warp->banks[SIM_BANK_REGISTERS] + (size_t)which * WARP_SIZE;
}

// Sets one lane of three special registers, such as tid.x, tid.y and tid.z.
static inline void set_specials(const SimWarp *warp, PtxSpecial x, int lane, Dim3 value) {
    special(warp, x)[lane] = (uint32_t)value.x;
    special(warp, x + 1)[lane] = (uint32_t)value.y;
    special(warp, x + 2)[lane] = (uint32_t)value.z;
}

static void fill_special(const SimWarp *warp, PtxSpecial which, int value) {
    uint32_t *lanes = special(warp, which);
    for (int lane = 0; lane < WARP_SIZE; lane++)
        lanes[lane] = (uint32_t)value;
}

// Runs the operations whose results are the same in every block, such as a load of a parameter.
static void run_invariants(const SimKernel *linked, SimWarp *warp) {
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        if (op->is_invariant)
            op->step(op, warp, warp->present);
    }
}

// Sets a warp up, with all its registers that do not depend on the block.
static void open_warp(SimBlock *block, int index, uint8_t *registers) {
    const SimLaunch *launch = block->launch;
    SimWarp *warp = &block->warps[index];
    int lane_count = MIN((int)dim3_volume(launch->block) - index * WARP_SIZE, WARP_SIZE);
    *warp = (SimWarp){
        .block = block,
        .index = index,
        .present = sim_lowest_lanes(lane_count),
        .patterns = block->patterns,
    };
    warp->banks[SIM_BANK_REGISTERS] = registers;
    warp->banks[SIM_BANK_CONSTANTS] = launch->linked->constants;

    for (int lane = 0; lane < WARP_SIZE; lane++) {
        set_specials(warp, PTX_TID_X, lane, dim3_at(index * WARP_SIZE + lane, launch->block));
        set_specials(warp, PTX_NTID_X, lane, launch->block);
        set_specials(warp, PTX_NCTAID_X, lane, launch->grid);
        special(warp, PTX_LANEID)[lane] = (uint32_t)lane;
        special(warp, PTX_WARPID)[lane] = (uint32_t)index;
    }
    run_invariants(launch->linked, warp);
}

// Gives each of the kernel's variables its bytes in this block. The `extern __shared__` array, to
// which the linker gave no size, gets the launch's dynamic shared memory.
static void open_variables(SimBlock *block, uint8_t *params) {
    const SimKernel *linked = block->launch->linked;
    for (int i = 0; i < linked->variables.count; i++) {
        SimRegion *region = &block->variables[i];
        *region = linked->variables.items[i];
        if (region->space == PTX_SPACE_SHARED && region->size == 0) {
            region->size = block->launch->dynamic_shared_bytes;
            region->offset = block->shared_bytes - region->size;
        }

        switch (region->space) {
        case PTX_SPACE_SHARED: region->bytes = block->shared + region->offset; break;
        case PTX_SPACE_LOCAL: region->bytes = block->local + region->offset; break;
        default: region->bytes = params + region->offset; break;
        }
    }
}

// The offsets of a block's arrays within its allocation.
typedef struct {
    size_t warps, variables, params, shared, local, stacks, registers;
    size_t patterns, muted; // these are only caches, and no part of the block's state
    size_t end;
} BlockOffsets;

// Returns the offset of a new array at `*end`, and moves the end past it.
static size_t reserve(size_t *end, size_t bytes) {
    size_t offset = *end;
    *end += ROUND_UP(bytes, CACHE_LINE);
    return offset;
}

static BlockOffsets lay_out(const SimKernel *linked, size_t warp_count, size_t shared_bytes) {
    size_t threads = warp_count * WARP_SIZE;
    BlockOffsets at = {.end = ROUND_UP(sizeof(SimBlock), CACHE_LINE)};
    at.warps = reserve(&at.end, warp_count * sizeof(SimWarp));
    at.variables = reserve(&at.end, (size_t)linked->variables.count * sizeof(SimRegion));
    at.params = reserve(&at.end, linked->param_bytes);
    at.shared = reserve(&at.end, shared_bytes);
    at.local = reserve(&at.end, threads * linked->local_bytes);
    at.stacks = reserve(&at.end, threads * linked->stack_bytes);
    at.registers = reserve(&at.end, warp_count * linked->register_bytes);
    at.patterns = reserve(&at.end, linked->pattern_count * sizeof(SimPattern));
    at.muted = reserve(&at.end, linked->pattern_count * sizeof(void *));
    return at;
}

// All but the stacks start as zeros. Those may be far larger than the part that is ever used, and
// the system gives a page memory only when it is first written.
static uint8_t *allocate_arrays(const BlockOffsets *at) {
    uint8_t *bytes = memory_reserve_aligned(at->end);
    memset(bytes, 0, at->stacks);
    memset(bytes + at->registers, 0, at->end - at->registers);
    return bytes;
}

static void open_observer(SimBlock *block, const SimObserver *observer) {
    block->observer = *observer;
    block->context = observer->open ? observer->open(observer->self, block) : observer->self;
}

SimBlock *sim_block_open(const SimLaunch *launch) {
    const SimKernel *linked = launch->linked;
    int warp_count = dim3_warps(launch->block);
    uint32_t shared_bytes =
        ROUND_UP(linked->shared_bytes, SHARED_ALIGNMENT) + launch->dynamic_shared_bytes;
    BlockOffsets at = lay_out(linked, (size_t)warp_count, shared_bytes);

    uint8_t *bytes = allocate_arrays(&at);
    SimBlock *block = (SimBlock *)bytes;
    *block = (SimBlock){
        .launch = launch,
        .warp_count = warp_count,
        .warps = (SimWarp *)(bytes + at.warps),
        .variables = (SimRegion *)(bytes + at.variables),
        .patterns = (SimPattern *)(bytes + at.patterns),
        .muted = (const SimOp **)(bytes + at.muted),
        .shared = bytes + at.shared,
        .local = bytes + at.local,
        .stacks = bytes + at.stacks,
        .shared_bytes = shared_bytes,
        .size = at.patterns, // a snapshot stops short of the caches
    };

    if (linked->param_bytes)
        memcpy(bytes + at.params, launch->params, linked->param_bytes);
    open_variables(block, bytes + at.params);
    for (int i = 0; i < warp_count; i++)
        open_warp(block, i, bytes + at.registers + (size_t)i * linked->register_bytes);
    block->has_invariant_overflow = block->has_overflow;
    if (launch->observer)
        open_observer(block, launch->observer);
    return block;
}

void sim_block_close(SimBlock *block) {
    if (block && block->observer.close)
        block->observer.close(block->observer.self, block->context);
    free(block);
}

// Puts all of a warp's lanes at the kernel's entry, in the block with that blockIdx.
static void start_warp(SimWarp *warp, const SimKernel *linked, Dim3 block_index) {
    memset(warp->banks[SIM_BANK_REGISTERS] + linked->zeroed_from, 0,
           linked->zeroed_to - linked->zeroed_from);

    // The axes after the last one that the kernel reads are left out.
    const int along[] = {block_index.x, block_index.y, block_index.z};
    for (int axis = 0; axis < COUNT_OF(along) && linked->block_axes >> axis; axis++)
        fill_special(warp, PTX_CTAID_X + axis, along[axis]);

    warp->live = warp->present;
    warp->refuels = 0;
    warp->has_peeked = false;
    warp->carry = 0;
    warp->muted_lanes = 0;
    warp->group_count = 1;
    warp->groups[0] = (SimGroup){
        .pc = linked->entry,
        .rank = linked->ops.items[linked->entry].rank,
        .lanes = warp->present,
    };
}

// Everything that a kernel could read before writing it starts at zero, so that runs repeat.
void sim_block_start(SimBlock *block, int64_t number) {
    const SimKernel *linked = block->launch->linked;
    block->number = number;
    block->steps = 0;
    block->clock = 0;
    block->fault.kind = SIM_FAULT_NONE;
    block->fault.op = NULL;
    block->polled = NULL;
    block->has_overflow = block->has_invariant_overflow;
    block->is_traced = false;
    memset(block->shared, 0, block->shared_bytes);
    memset(block->local, 0, (size_t)block->warp_count * WARP_SIZE * linked->local_bytes);

    Dim3 index = dim3_at(number, block->launch->grid);
    for (int i = 0; i < block->warp_count; i++)
        start_warp(&block->warps[i], linked, index);

    if (block->observer.block_begin)
        block->observer.block_begin(block->context, block);
}

// The threads at a barrier that has a result, and how many of them passed it a true predicate.
typedef struct {
    int threads, yeses;
} BarrierVotes;

static void count_votes(const SimWarp *warp, BarrierVotes *votes) {
    for (int i = 0; i < warp->group_count; i++) {
        const SimGroup *group = &warp->groups[i];
        const SimOp *op = op_of(warp->block, group);
        if (!op->out_count)
            continue;
        votes->threads += sim_lane_count(group->lanes);
        votes->yeses += sim_lane_count(group->lanes & sim_predicate(warp, op->in[1]));
    }
}

static uint64_t result_of_votes(const SimOp *op, BarrierVotes votes) {
    if (op->source->modifiers & PTX_MOD(AND))
        return votes.yeses == votes.threads;
    if (op->source->modifiers & PTX_MOD(OR))
        return votes.yeses > 0;
    return (uint64_t)votes.yeses;
}

static void write_votes(const SimWarp *warp, BarrierVotes votes) {
    for (int i = 0; i < warp->group_count; i++) {
        const SimGroup *group = &warp->groups[i];
        const SimOp *op = op_of(warp->block, group);
        if (!op->out_count)
            continue;
        FOR_LANES (lane, group->lanes)
            sim_set_lane(warp, op->out[0], lane, result_of_votes(op, votes));
    }
}

// Computes the results of __syncthreads_count, __syncthreads_and and __syncthreads_or.
static void reduce_at_barrier(SimBlock *block) {
    BarrierVotes votes = {0};
    for (int i = 0; i < block->warp_count; i++)
        count_votes(&block->warps[i], &votes);
    for (int i = 0; i < block->warp_count; i++)
        write_votes(&block->warps[i], votes);
}

// Says whether some threads wait at a barrier, and all others have exited or wait at a barrier of
// the same number. It sets `*has_result` if any of those barriers gives a result.
static bool have_all_arrived(const SimBlock *block, bool *has_result) {
    int64_t barrier = -1;
    for (int i = 0; i < block->warp_count; i++) {
        const SimWarp *warp = &block->warps[i];
        for (int j = 0; j < warp->group_count; j++) {
            const SimGroup *group = &warp->groups[j];
            if (group->wait != SIM_AT_BARRIER)
                return false;

            const SimOp *op = op_of(block, group);
            int64_t number = (int64_t)sim_lane_value(warp, op->in[0], sim_first_lane(group->lanes));
            if (barrier >= 0 && number != barrier)
                return false;
            barrier = number;
            *has_result |= op->out_count > 0;
        }
    }
    return barrier >= 0;
}

// Lets the threads at a barrier go on if all have arrived, and returns whether it did. Threads that
// have exited count as arrived, as they do on the hardware.
bool sim_block_release(SimBlock *block) {
    bool has_result = false;
    if (!have_all_arrived(block, &has_result))
        return false;

    if (has_result)
        reduce_at_barrier(block);
    if (block->observer.barrier)
        block->observer.barrier(block->context, block);
    for (int i = 0; i < block->warp_count; i++)
        sim_warp_pass_barrier(&block->warps[i]);
    return true;
}

// Records a fault at the group of a warp that would run next, or else at one that waits. Always
// returns false.
static bool fault_at_next(SimWarp *warp, SimFaultKind kind) {
    const SimGroup *next = sim_warp_next(warp);
    const SimGroup *group = next ? next : &warp->groups[0];
    return sim_warp_fault(warp, kind, op_of(warp->block, group), group->lanes);
}

// Ends a block that spins with a deadlock fault. The fault names a thread that spins, rather than
// one that waits for it at a barrier.
void sim_block_give_up(SimBlock *block) {
    SimWarp *stuck = &block->warps[0];
    for (int i = block->warp_count - 1; i >= 0; i--) {
        SimWarp *warp = &block->warps[i];
        if (warp->live && (sim_warp_next(warp) || !stuck->live))
            stuck = warp;
    }
    fault_at_next(stuck, SIM_FAULT_DEADLOCK);
    block->fault.region = block->polled ? *block->polled : (SimRegion){0};
}

// Records the fault of a block in which no thread can go on. If a collective operation waits for
// lanes that are at a barrier, that is the cause. Otherwise the warp `unfinished` gets the blame.
static void record_deadlock(SimBlock *block, SimWarp *unfinished) {
    for (int i = 0; i < block->warp_count; i++) {
        SimWarp *warp = &block->warps[i];
        for (int j = 0; j < warp->group_count; j++) {
            const SimGroup *group = &warp->groups[j];
            if (group->wait == SIM_AT_COLLECTIVE) {
                sim_warp_fault(warp, SIM_FAULT_DEADLOCK, op_of(block, group), group->lanes);
                return;
            }
        }
    }
    fault_at_next(unfinished, SIM_FAULT_DEADLOCK);
}

// Gives a warp its turn. Returns false on a fault, which may be that the launch was cancelled or is
// over its budget.
static bool take_turn(SimBlock *block, SimWarp *warp) {
    const SimLaunch *launch = block->launch;
    uint64_t steps_before = block->steps;
    if (!sim_warp_run(warp))
        return false;

    if (!warp->live) {
        if (block->steps - steps_before >= LONG_RUN)
            cancel_poll(launch->cancel); // only to pause: this warp has nothing to cancel
        return true;
    }
    if (sim_is_cancelled(launch))
        return fault_at_next(warp, SIM_FAULT_CANCELLED);
    if (launch->step_budget && block->steps > launch->step_budget)
        return fault_at_next(warp, SIM_FAULT_BUDGET);
    return true;
}

// Runs rounds until the block ends or faults, or has polled for so long that it *spins*: it seems
// to be waiting for another block.
static SimBlockStop run_rounds(SimBlock *block) {
    int polling_rounds = 0;
    while (polling_rounds < ROUNDS_BEFORE_SPIN) {
        SimWarp *unfinished = NULL; // the first warp that has not ended
        bool can_run = false;
        block->is_polling = false;
        for (int i = 0; i < block->warp_count; i++) {
            SimWarp *warp = &block->warps[i];
            if (!take_turn(block, warp))
                return SIM_BLOCK_FAULT;
            if (!warp->live)
                continue;
            unfinished = unfinished ? unfinished : warp;
            can_run |= warp->fuel <= 0 || sim_warp_next(warp);
        }

        if (!unfinished)
            return SIM_BLOCK_DONE;
        if (!can_run && !sim_block_release(block)) {
            record_deadlock(block, unfinished);
            return SIM_BLOCK_FAULT;
        }
        if (block->is_polling)
            polling_rounds++;
    }
    return SIM_BLOCK_SPINS;
}

SimBlockStop sim_block_run(SimBlock *block) {
    SimBlockStop stop = run_rounds(block);
    sim_unmute_all(block); // tells the observer of the loads that were only counted
    if (stop == SIM_BLOCK_DONE && block->observer.block_end)
        block->observer.block_end(block->context, block);
    return stop;
}
