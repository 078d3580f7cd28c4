// Sets a block up, and runs its warps in turn from barrier to barrier.
#include "sim/block.h"

#include "sim/muting.h"

#include <stdlib.h>
#include <string.h>

// After this many rounds in which some lanes only polled, a block may be waiting for another block.
enum { ROUNDS_BEFORE_SPIN = 64 };
// Sliced work may pause after a warp that ends, if it ran at least this many steps in one go.
enum { LONG_RUN = 4096 };

static uint32_t *special(const SimWarp *warp, PtxSpecial which) {
    return (uint32_t *)warp->banks[SIM_BANK_REGISTERS] + (size_t)which * WARP_SIZE;
}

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

static void open_warp(SimBlock *block, int index, uint8_t *registers) {
    const SimLaunch *launch = block->launch;
    SimWarp *warp = &block->warps[index];
    int lanes = MIN((int)dim3_volume(launch->block) - index * WARP_SIZE, WARP_SIZE);
    *warp = (SimWarp){
        .banks = {registers, launch->linked->constants},
        .block = block,
        .index = index,
        .present = ~0U >> (WARP_SIZE - lanes),
        .patterns = block->patterns,
    };
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        set_specials(warp, PTX_TID_X, lane, dim3_at(index * WARP_SIZE + lane, launch->block));
        set_specials(warp, PTX_NTID_X, lane, launch->block);
        set_specials(warp, PTX_NCTAID_X, lane, launch->grid);
        special(warp, PTX_LANEID)[lane] = (uint32_t)lane;
        special(warp, PTX_WARPID)[lane] = (uint32_t)index;
    }
    const SimKernel *linked = launch->linked;
    for (const SimOp *op = linked->ops.items; op < linked->ops.items + linked->ops.count; op++)
        if (op->is_invariant)
            op->step(op, warp, warp->present);
}

static void open_variables(SimBlock *block, uint8_t *params) {
    const SimKernel *linked = block->launch->linked;
    for (int i = 0; i < linked->variables.count; i++) {
        SimRegion *region = &block->variables[i];
        *region = linked->variables.items[i];
        if (region->space == PTX_SPACE_SHARED && region->size == 0) {
            region->size = block->launch->dynamic_shared_bytes;
            region->offset = block->shared_bytes - region->size;
        }
        uint8_t *space = region->space == PTX_SPACE_SHARED  ? block->shared
                         : region->space == PTX_SPACE_LOCAL ? block->local
                                                            : params;
        region->bytes = space + region->offset;
    }
}

static size_t reserve(size_t *used, size_t bytes) {
    size_t offset = *used;
    *used += ROUND_UP(bytes, 64);
    return offset;
}

SimBlock *sim_block_open(const SimLaunch *launch) {
    const SimKernel *linked = launch->linked;
    size_t warp_count = (size_t)dim3_warps(launch->block);
    size_t size = 0;
    uint32_t shared_bytes = ROUND_UP(linked->shared_bytes, 16U) + launch->dynamic_shared_bytes;
    reserve(&size, sizeof(SimBlock));
    size_t warps = reserve(&size, warp_count * sizeof(SimWarp));
    size_t variables = reserve(&size, (size_t)linked->variables.count * sizeof(SimRegion));
    size_t params = reserve(&size, linked->param_bytes);
    size_t shared = reserve(&size, shared_bytes);
    size_t local = reserve(&size, warp_count * WARP_SIZE * linked->local_bytes);
    size_t stacks = reserve(&size, warp_count * WARP_SIZE * linked->stack_bytes);
    size_t registers = reserve(&size, warp_count * linked->register_bytes);
    size_t patterns = reserve(&size, linked->pattern_count * sizeof(SimPattern));
    size_t muted = reserve(&size, linked->pattern_count * sizeof(void *));

    uint8_t *bytes = memory_alloc_aligned(size);
    SimBlock *block = (SimBlock *)bytes;
    *block = (SimBlock){.launch = launch,
                        .warp_count = (int)warp_count,
                        .warps = (SimWarp *)(bytes + warps),
                        .variables = (SimRegion *)(bytes + variables),
                        .patterns = (SimPattern *)(bytes + patterns),
                        .muted = (const SimOp **)(bytes + muted),
                        .shared = bytes + shared,
                        .local = bytes + local,
                        .stacks = bytes + stacks,
                        .shared_bytes = shared_bytes,
                        .size = patterns};
    if (linked->param_bytes)
        memcpy(bytes + params, launch->params, linked->param_bytes);
    open_variables(block, bytes + params);
    for (size_t i = 0; i < warp_count; i++)
        open_warp(block, (int)i, bytes + registers + i * linked->register_bytes);
    if (launch->observer) {
        block->observer = *launch->observer;
        block->context = block->observer.open ? block->observer.open(block->observer.self, block)
                                              : block->observer.self;
    }
    return block;
}

void sim_block_close(SimBlock *block) {
    if (block && block->observer.close)
        block->observer.close(block->observer.self, block->context);
    free(block);
}

// Everything that a kernel could read before writing it starts at zero, so that runs repeat.
void sim_block_start(SimBlock *block, int64_t number) {
    const SimKernel *linked = block->launch->linked;
    block->number = number;
    block->steps = block->clock = 0;
    block->fault.kind = SIM_FAULT_NONE;
    block->fault.op = NULL;
    block->polled = NULL;
    block->is_traced = false;
    memset(block->shared, 0, block->shared_bytes);
    memset(block->local, 0, (size_t)block->warp_count * WARP_SIZE * linked->local_bytes);
    Dim3 index = dim3_at(number, block->launch->grid);
    for (int i = 0; i < block->warp_count; i++) {
        SimWarp *warp = &block->warps[i];
        memset(warp->banks[SIM_BANK_REGISTERS] + linked->zeroed_from, 0,
               linked->zeroed_to - linked->zeroed_from);
        for (int axis = 0; linked->block_axes >> axis; axis++)
            fill_special(warp, PTX_CTAID_X + axis,
                         axis == 0   ? index.x
                         : axis == 1 ? index.y
                                     : index.z);
        warp->live = warp->present;
        warp->refuels = warp->carry = warp->muted_lanes = warp->has_peeked = 0;
        warp->group_count = 1;
        warp->groups[0] = (SimGroup){.pc = linked->entry,
                                     .rank = linked->ops.items[linked->entry].rank,
                                     .lanes = warp->present};
    }
    if (block->observer.block_begin)
        block->observer.block_begin(block->context, block);
}

// Computes the results of __syncthreads_count, __syncthreads_and and __syncthreads_or.
static void reduce_at_barrier(SimBlock *block) {
    const SimOp *ops = block->launch->linked->ops.items;
    int yeses = 0;
    int all = 0;
    for (int is_telling = 0; is_telling < 2; is_telling++)
        for (SimWarp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
            for (const SimGroup *group = warp->groups; group < warp->groups + warp->group_count;
                 group++) {
                const SimOp *op = &ops[group->pc];
                PtxModifiers how = op->source->modifiers;
                SimLanes lanes = op->out_count ? group->lanes : 0;
                yeses += is_telling ? 0 : sim_lane_count(lanes & sim_predicate(warp, op->in[1]));
                all += is_telling ? 0 : sim_lane_count(lanes);
                FOR_LANES (lane, is_telling ? lanes : 0)
                    sim_set_lane(warp, op->out[0], lane,
                                 how & PTX_MOD(AND)  ? yeses == all
                                 : how & PTX_MOD(OR) ? yeses > 0
                                                     : (uint64_t)yeses);
            }
}

// Threads that have exited count as arrived, as they do on the hardware.
bool sim_block_release(SimBlock *block) {
    const SimOp *ops = block->launch->linked->ops.items;
    int64_t barrier = -1;
    bool reduces = false;
    for (int i = 0; i < block->warp_count; i++)
        for (int j = 0; j < block->warps[i].group_count; j++) {
            const SimGroup *group = &block->warps[i].groups[j];
            if (group->wait != SIM_AT_BARRIER)
                return false;
            int64_t named = (int64_t)sim_lane_value(&block->warps[i], ops[group->pc].in[0],
                                                    sim_first_lane(group->lanes));
            if (barrier >= 0 && named != barrier)
                return false;
            barrier = named;
            reduces |= ops[group->pc].out_count;
        }
    if (barrier < 0)
        return false;
    if (reduces)
        reduce_at_barrier(block);
    if (block->observer.barrier)
        block->observer.barrier(block->context, block);
    for (int i = 0; i < block->warp_count; i++)
        sim_warp_pass_barrier(&block->warps[i]);
    return true;
}

static SimBlockStop stop_at(SimWarp *warp, SimFaultKind kind) {
    const SimGroup *next = sim_warp_next(warp);
    const SimGroup *group = next ? next : &warp->groups[0];
    sim_warp_fault(warp, kind, &warp->block->launch->linked->ops.items[group->pc], group->lanes);
    return SIM_BLOCK_FAULT;
}

// The fault names a thread that spins, rather than one that waits for it at a barrier.
void sim_block_give_up(SimBlock *block) {
    SimWarp *stuck = block->warps;
    for (SimWarp *warp = block->warps + block->warp_count; warp-- > block->warps;)
        if (warp->live && (sim_warp_next(warp) || !stuck->live))
            stuck = warp;
    stop_at(stuck, SIM_FAULT_DEADLOCK);
    block->fault.region = block->polled ? *block->polled : (SimRegion){0};
}

// When no thread can go on, a collective operation that waits for lanes at a barrier is the cause.
static SimBlockStop stop_stuck(SimBlock *block, SimWarp *unfinished) {
    for (SimWarp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
        for (const SimGroup *group = warp->groups; group < warp->groups + warp->group_count;
             group++)
            if (group->wait == SIM_AT_COLLECTIVE) {
                sim_warp_fault(warp, SIM_FAULT_DEADLOCK,
                               &block->launch->linked->ops.items[group->pc], group->lanes);
                return SIM_BLOCK_FAULT;
            }
    return stop_at(unfinished, SIM_FAULT_DEADLOCK);
}

static SimBlockStop run_warps(SimBlock *block) {
    const SimLaunch *launch = block->launch;
    for (int polling_rounds = 0; polling_rounds < ROUNDS_BEFORE_SPIN;) {
        SimWarp *unfinished = NULL;
        bool can_run = false;
        block->is_polling = false;
        for (int i = 0; i < block->warp_count; i++) {
            SimWarp *warp = &block->warps[i];
            uint64_t steps_before = block->steps;
            if (!sim_warp_run(warp))
                return SIM_BLOCK_FAULT;
            if (!warp->live) {
                if (block->steps - steps_before >= LONG_RUN)
                    cancel_poll(launch->cancel); // only to pause: this warp has nothing to cancel
                continue;
            }
            if (sim_is_cancelled(launch))
                return stop_at(warp, SIM_FAULT_CANCELLED);
            if (launch->step_budget && block->steps > launch->step_budget)
                return stop_at(warp, SIM_FAULT_BUDGET);
            unfinished = unfinished ? unfinished : warp;
            can_run |= warp->fuel <= 0 || sim_warp_next(warp);
        }
        if (!unfinished)
            return SIM_BLOCK_DONE;
        if (!can_run && !sim_block_release(block))
            return stop_stuck(block, unfinished);
        polling_rounds += block->is_polling;
    }
    return SIM_BLOCK_SPINS;
}

SimBlockStop sim_block_run(SimBlock *block) {
    SimBlockStop stop = run_warps(block);
    sim_unmute_all(block);
    if (stop == SIM_BLOCK_DONE && block->observer.block_end)
        block->observer.block_end(block->context, block);
    return stop;
}
