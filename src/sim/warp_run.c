// Runs a warp. Its lanes form *groups*, each at one operation. The linker has given each operation
// a *rank*, which rises along the flow of control. The group of lowest rank runs a basic block, and
// then its lanes are sent along the edges that they take. Lanes that meet at an operation become
// one group again, which is how a warp reconverges.
//
// Each loop iteration costs the warp some *fuel*, and its turn ends when that is spent. So a warp
// that waits in a loop cannot keep the others from running. A loop *polls* if it seems to be such
// a wait. A *collective* operation, such as a shuffle, waits for all the lanes in its mask.
//
// A *plain* operation is one that does not end a basic block, and its *step* is the function that
// carries it out. This is the simulator's inner loop, so its small functions are inlined.
#include "sim/warp_run.h"

#include "sim/block.h"

// A warp yields to other warps after FULL_FUEL loop iterations. An iteration that polls memory
// counts as POLL_COST of them.
enum { FULL_FUEL = 16384, POLL_COST = 512 };
// Any loop might be waiting for other lanes of its warp, but once those lanes overtake it, the warp
// may never reconverge. So a loop that doesn't seem to poll yields to them only once in this many
// refuels.
enum { REFUELS_PER_YIELD = 64 };

static const SimOp *op_at(const SimWarp *warp, uint32_t pc) {
    return &warp->block->launch->linked->ops.items[pc];
}

static uint32_t pc_of(const SimWarp *warp, const SimOp *op) {
    return (uint32_t)(op - op_at(warp, 0));
}

bool sim_warp_fault(SimWarp *warp, SimFaultKind kind, const SimOp *op, SimLanes lanes) {
    warp->block->fault = (SimFault){
        .kind = kind,
        .op = op,
        .block = warp->block->number,
        .thread = warp->index * WARP_SIZE + sim_first_lane(lanes),
    };
    return false;
}

// Adds a group to the warp. It reconverges with any group that is at the same operation and in the
// same state of waiting.
__attribute__((always_inline)) static inline void put_group(SimWarp *warp, SimGroup group) {
    if (!group.lanes)
        return;
    for (int i = 0; i < warp->group_count; i++) {
        SimGroup *other = &warp->groups[i];
        if (other->pc == group.pc && other->wait == group.wait) {
            other->lanes |= group.lanes;
            other->has_yielded = group.has_yielded;
            return;
        }
    }

    // The fields are copied one by one, since the CPU stalls if it reads as one piece what it has
    // just written as several.
    SimGroup *added = &warp->groups[warp->group_count++];
    added->pc = group.pc;
    added->rank = group.rank;
    added->lanes = group.lanes;
    added->wait = group.wait;
    added->has_yielded = group.has_yielded;
}

// Removes a group from the warp, and returns it as one that is ready. The last takes its place.
static inline SimGroup take_group(SimWarp *warp, SimGroup *group) {
    SimGroup taken = {.pc = group->pc, .rank = group->rank, .lanes = group->lanes};
    const SimGroup *last = &warp->groups[--warp->group_count];
    if (group != last)
        *group = *last;
    return taken;
}

// Makes lanes wait at a barrier or at a collective operation.
__attribute__((always_inline)) static inline void wait_at(SimWarp *warp, const SimOp *op,
                                                          SimLanes lanes, SimWait wait) {
    SimGroup group = {.pc = pc_of(warp, op), .rank = op->rank, .lanes = lanes, .wait = wait};
    put_group(warp, group);
}

// Spends the fuel for an iteration of the loop that `last` ends. Returns whether the loop's lanes
// should now yield to the rest of their warp. A warp has *peeked* if it ran an atomic that changed
// nothing, which is one way to read a flag.
__attribute__((always_inline)) static inline bool spend_fuel(SimWarp *warp, const SimOp *last) {
    bool polls = last->polls || warp->has_peeked;
    warp->has_peeked = false;
    if (polls)
        warp->block->polls++;

    warp->fuel -= polls ? POLL_COST : 1;
    if (warp->fuel > 0)
        return false;
    if (!polls) {
        warp->refuels++;
        if (warp->refuels % REFUELS_PER_YIELD != 0)
            return false;
    }
    warp->block->is_polling = true;
    return true;
}

// Sends lanes along an edge of the control-flow graph, which has the given rank and leads to `pc`.
__attribute__((always_inline)) static inline void send(SimWarp *warp, const SimOp *from,
                                                       uint32_t pc, uint32_t rank, SimLanes lanes) {
    bool yields = lanes && sim_is_back_edge(rank) && spend_fuel(warp, from);
    put_group(warp, (SimGroup){.pc = pc, .rank = rank, .lanes = lanes, .has_yielded = yields});
}

// Sends lanes to the operation after `op`.
static inline void send_on(SimWarp *warp, const SimOp *op, SimLanes lanes) {
    send(warp, op, pc_of(warp, op) + 1, op->next_rank, lanes);
}

static bool goes_before(const SimGroup *a, const SimGroup *b) {
    if (a->has_yielded != b->has_yielded)
        return b->has_yielded;
    return a->rank != b->rank ? a->rank < b->rank : a->pc < b->pc;
}

// Returns the group to run next, of those that are ready and have some of `lanes`; or NULL.
static inline SimGroup *next_among(SimWarp *warp, SimLanes lanes) {
    SimGroup *best = NULL;
    for (int i = 0; i < warp->group_count; i++) {
        SimGroup *group = &warp->groups[i];
        if (group->wait == SIM_READY && group->lanes & lanes && (!best || goes_before(group, best)))
            best = group;
    }

    // Once every ready group has yielded, they are all equal again.
    if (best && best->has_yielded)
        for (int i = 0; i < warp->group_count; i++)
            warp->groups[i].has_yielded = false;
    return best;
}

SimGroup *sim_warp_next(SimWarp *warp) {
    return next_among(warp, ~0U);
}

// Returns the lanes that a group at a collective operation has to wait for.
static SimLanes partners(const SimWarp *warp, const SimGroup *group) {
    const SimOp *op = op_at(warp, group->pc);
    SimLanes named = 0;
    FOR_LANES (lane, group->lanes)
        named |= sim_collective_mask(op, warp, lane);
    return named & warp->live;
}

static SimLanes lanes_at_collectives(const SimWarp *warp) {
    SimLanes lanes = 0;
    for (int i = 0; i < warp->group_count; i++)
        if (warp->groups[i].wait == SIM_AT_COLLECTIVE)
            lanes |= warp->groups[i].lanes;
    return lanes;
}

// Tells the observer of the lanes that have passed a __syncwarp, with each lane's mask. Those with
// different masks, such as two tiles of a warp, have not waited for each other.
static void tell_warp_barriers(const SimWarp *warp, SimLanes synced, const SimLanes *masks) {
    const SimBlock *block = warp->block;
    SimLanes left = synced;
    while (left && block->observer.warp_barrier) {
        int first = sim_first_lane(left);
        SimLanes together = (masks[first] & synced) | 1U << first;
        block->observer.warp_barrier(block->context, warp, together);
        left &= ~together;
    }
}

// Completes each collective operation whose lanes have all arrived or exited. Returns false on a
// fault. Only the lanes of a __syncwarp, which has no step, may meet from different operations.
static bool finish_collectives(SimWarp *warp) {
    SimLanes arrived = lanes_at_collectives(warp);
    if (!arrived)
        return true;

    const SimBlock *block = warp->block;
    SimLanes synced = 0;
    SimLanes masks[WARP_SIZE]; // of the lanes in `synced`
    for (int i = warp->group_count - 1; i >= 0; i--) {
        if (warp->groups[i].wait != SIM_AT_COLLECTIVE)
            continue;
        SimLanes needed = partners(warp, &warp->groups[i]);
        if (needed & ~arrived)
            continue;

        SimGroup group = take_group(warp, &warp->groups[i]);
        const SimOp *op = op_at(warp, group.pc);
        if (block->observer.collective)
            block->observer.collective(block->context, warp, op, group.lanes);
        if (!op->step) {
            synced |= group.lanes;
            FOR_LANES (lane, group.lanes)
                masks[lane] = sim_collective_mask(op, warp, lane);
        } else if (needed & ~group.lanes) {
            return sim_warp_fault(warp, SIM_FAULT_UNSUPPORTED, op, group.lanes);
        } else if (!op->step(op, warp, group.lanes)) {
            return false;
        }
        send_on(warp, op, group.lanes);
    }

    tell_warp_barriers(warp, synced, masks);
    return true;
}

void sim_warp_pass_barrier(SimWarp *warp) {
    for (int i = warp->group_count - 1; i >= 0; i--)
        if (warp->groups[i].wait == SIM_AT_BARRIER) {
            SimGroup group = take_group(warp, &warp->groups[i]);
            send_on(warp, op_at(warp, group.pc), group.lanes);
        }
}

// Sends lanes into a function. The call's result is the register that says where they return to.
static void call(SimWarp *warp, const SimOp *op, SimLanes lanes) {
    uint32_t *returns = sim_slot(warp, op->out[0]);
    FOR_LANES (lane, lanes)
        returns[lane] = pc_of(warp, op);
    send(warp, op, op->target, op->target_rank, lanes);
}

// Sends lanes on from the calls that they came by, which may differ from lane to lane.
static void return_to_callers(SimWarp *warp, const SimOp *op, SimLanes lanes) {
    const uint32_t *returns = sim_slot(warp, op->in[0]);
    while (lanes) {
        uint32_t caller = returns[sim_first_lane(lanes)];
        SimLanes together = 0;
        FOR_LANES (lane, lanes)
            together |= (SimLanes)(returns[lane] == caller) << lane;
        send_on(warp, op_at(warp, caller), together);
        lanes &= ~together;
    }
}

static inline void tell_branch(const SimWarp *warp, const SimOp *op, SimLanes lanes,
                               SimLanes taken) {
    const SimBlock *block = warp->block;
    if (block->observer.branch && op->control == SIM_JUMP && sim_is_register(op->guard))
        block->observer.branch(block->context, warp, op, lanes, taken);
}

// Runs the operation that ends a basic block. The caller has taken `lanes` out of their group.
__attribute__((always_inline)) static inline bool transfer_control(SimWarp *warp, const SimOp *op,
                                                                   SimLanes lanes) {
    SimLanes active = lanes & sim_predicate(warp, op->guard);
    tell_branch(warp, op, lanes, active);
    send_on(warp, op, lanes & ~active);
    if (!active)
        return true;

    switch (op->control) {
    case SIM_JUMP: send(warp, op, op->target, op->target_rank, active); return true;
    case SIM_CALL: call(warp, op, active); return true;
    case SIM_RETURN: return_to_callers(warp, op, active); return true;
    case SIM_EXIT: warp->live &= ~active; return finish_collectives(warp);
    case SIM_BARRIER: wait_at(warp, op, active, SIM_AT_BARRIER); return true;
    case SIM_COLLECTIVE:
        wait_at(warp, op, active, SIM_AT_COLLECTIVE);
        return finish_collectives(warp);
    case SIM_TRAP: return sim_warp_fault(warp, SIM_FAULT_TRAP, op, active);
    default: return sim_warp_fault(warp, SIM_FAULT_UNSUPPORTED, op, active);
    }
}

void sim_warp_refuel(SimWarp *warp) {
    warp->fuel = FULL_FUEL;
}

// Runs plain operations from `first` on. It skips the invariant ones, which ran when the block was
// opened, and runs each dot product whole if it can. It stops at the end of the basic block, or as
// soon as the block is *traced*, which means that the observer wants to see every operation.
// Returns the operation that it stopped at, or NULL on a fault.
static inline const SimOp *run_untraced(SimWarp *warp, const SimOp *first, SimLanes lanes) {
    const SimBlock *block = warp->block;
    const SimOp *op = first->is_invariant && !block->is_traced ? first->next : first;
    while (op->control == SIM_PLAIN && !block->is_traced) {
        SimLanes active =
            sim_is_register(op->guard) ? lanes & sim_predicate(warp, op->guard) : lanes;
        const SimOp *next = op->next;
        if (op->starts_dot && op->dot->try_whole(op, warp, lanes))
            next = op->dot->last_sum->next;
        else if (active && !op->step(op, warp, active))
            return NULL;
        op = next;
    }
    return op;
}

// Runs every plain operation from `op` on, and shows each to the observer while the block is
// traced. Returns the operation that ends the basic block, or NULL on a fault.
static inline const SimOp *run_traced(SimWarp *warp, const SimOp *op, SimLanes lanes) {
    const SimBlock *block = warp->block;
    for (;; op++) {
        if (block->is_traced)
            block->observer.operation(block->context, warp, op, lanes);
        if (op->control != SIM_PLAIN)
            return op;

        SimLanes active = lanes & sim_predicate(warp, op->guard);
        if (active && !op->step(op, warp, active))
            return NULL;
    }
}

// Runs the plain operations of a basic block, and returns the one that ends it, or NULL on a fault.
static inline const SimOp *run_basic_block(SimWarp *warp, const SimOp *first, SimLanes lanes) {
    SimBlock *block = warp->block;
    const SimOp *last = run_untraced(warp, first, lanes);
    if (last && __builtin_expect(block->is_traced, false))
        last = run_traced(warp, last, lanes);
    if (!last)
        return NULL;

    block->steps += (uint64_t)(last - first) + 1;
    if (block->observer.run)
        block->observer.run(block->context, first, last, warp, lanes);
    return last;
}

// Takes a jump at once, if the lanes are the warp's only group, all go the same way and need not
// yield. Returns where they go, or else NULL.
static inline const SimOp *jump_together(SimWarp *warp, const SimOp *op, SimLanes lanes) {
    if (op->control != SIM_JUMP || warp->group_count)
        return NULL;
    SimLanes taken = lanes & sim_predicate(warp, op->guard);
    if (taken && taken != lanes)
        return NULL;

    if (sim_is_back_edge(taken ? op->target_rank : op->next_rank)) {
        if (op->polls || warp->has_peeked || warp->fuel <= 1)
            return NULL;
        warp->fuel--;
    }
    tell_branch(warp, op, lanes, taken);
    return taken ? op_at(warp, op->target) : op + 1;
}

// Runs lanes that have been taken out of their group, for as many basic blocks as they can jump
// together, and then puts them back into groups. Returns false on a fault.
static inline bool run_together(SimWarp *warp, const SimOp *op, SimLanes lanes) {
    const SimOp *last;
    do {
        last = run_basic_block(warp, op, lanes);
        if (!last)
            return false;
        op = jump_together(warp, last, lanes);
    } while (op);
    return transfer_control(warp, last, lanes);
}

// Runs the allowed lanes until all have exited or wait, or the fuel is spent.
static inline bool run_lanes(SimWarp *warp, SimLanes allowed) {
    sim_warp_refuel(warp);
    while (warp->fuel > 0) {
        SimGroup *next = next_among(warp, allowed);
        if (!next)
            break;

        const SimOp *op = op_at(warp, next->pc);
        SimLanes lanes = next->lanes & allowed;
        next->lanes &= ~allowed;
        if (!next->lanes)
            take_group(warp, next);
        if (!run_together(warp, op, lanes))
            return false;
    }
    return true;
}

// Gives the warp its turn. If the launch lets only so many lanes run together, each such share of
// the warp runs on its own, lowest first.
bool sim_warp_run(SimWarp *warp) {
    int together = warp->block->launch->lanes_together;
    SimLanes first_share = together ? sim_lowest_lanes(together) : ~0U;
    SimLanes left = warp->present;
    while (left) {
        SimLanes share = first_share << sim_first_lane(left);
        if (!run_lanes(warp, share))
            return false;
        left &= ~share;
    }
    return true;
}

// Runs one operation for a group. Returns false on a fault.
static bool step_group(SimWarp *warp, SimGroup *next) {
    SimGroup group = take_group(warp, next);
    const SimOp *op = op_at(warp, group.pc);
    if (op->control != SIM_PLAIN)
        return transfer_control(warp, op, group.lanes);

    SimLanes active = group.lanes & sim_predicate(warp, op->guard);
    put_group(warp, (SimGroup){.pc = group.pc + 1, .rank = op->rank, .lanes = group.lanes});
    return !active || op->step(op, warp, active);
}

// Says whether stepping runs an operation without stopping: it is glue that the linker added, or
// an unconditional jump or exit.
static bool is_passed_through(const SimOp *op) {
    if (op->is_glue && op->control != SIM_TRAP)
        return true;
    return (op->control == SIM_JUMP || op->control == SIM_EXIT) && !sim_is_register(op->guard);
}

// Returns a group that stepping should move on, or NULL. Lanes that have just taken a back edge
// stay at the loop's header, for the others to catch up.
static SimGroup *find_passing_group(SimWarp *warp) {
    for (int i = 0; i < warp->group_count; i++) {
        SimGroup *group = &warp->groups[i];
        if (group->wait == SIM_READY && !sim_is_back_edge(group->rank) &&
            is_passed_through(op_at(warp, group->pc)))
            return group;
    }
    return NULL;
}

// Runs one operation for the next group, as a debugger would, and then any that are not worth a
// stop.
bool sim_warp_step(SimWarp *warp) {
    SimGroup *group = sim_warp_next(warp);
    do {
        if (!step_group(warp, group))
            return false;
        group = find_passing_group(warp);
    } while (group);
    return true;
}
