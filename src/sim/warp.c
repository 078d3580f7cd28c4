// Runs a warp. Its lanes form groups, each at one operation, and the group of lowest rank runs.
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
    warp->block->fault = (SimFault){.kind = kind,
                                    .op = op,
                                    .block = warp->block->number,
                                    .thread = warp->index * WARP_SIZE + sim_first_lane(lanes)};
    return false;
}

// Adds a group to the warp. It reconverges with any group that is at the same operation and in the
// same state of waiting.
__attribute__((always_inline)) static inline void put(SimWarp *warp, SimGroup group) {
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
    // Field by field, since the CPU stalls if it reads as one piece what it wrote as several.
    SimGroup *added = &warp->groups[warp->group_count++];
    added->pc = group.pc;
    added->rank = group.rank;
    added->lanes = group.lanes;
    added->wait = group.wait;
    added->has_yielded = group.has_yielded;
}

static inline SimGroup take(SimWarp *warp, SimGroup *group) {
    SimGroup taken = {.pc = group->pc, .rank = group->rank, .lanes = group->lanes};
    if (group != &warp->groups[--warp->group_count])
        *group = warp->groups[warp->group_count];
    return taken;
}

// Sends lanes along an edge of the control-flow graph. An odd rank means a loop's back edge.
__attribute__((always_inline)) static inline void send(SimWarp *warp, const SimOp *from,
                                                       uint32_t pc, uint32_t rank, SimLanes lanes) {
    bool yields = false;
    if (lanes && rank % 2) {
        bool polls = from->polls || warp->has_peeked;
        warp->has_peeked = false;
        warp->block->polls += polls;
        yields = (warp->fuel -= polls ? POLL_COST : 1) <= 0 &&
                 (polls || ++warp->refuels % REFUELS_PER_YIELD == 0);
        warp->block->is_polling |= yields;
    }
    put(warp, (SimGroup){.pc = pc, .rank = rank, .lanes = lanes, .has_yielded = yields});
}

static inline void send_on(SimWarp *warp, const SimOp *op, SimLanes lanes) {
    send(warp, op, pc_of(warp, op) + 1, op->next_rank, lanes);
}

static bool goes_before(const SimGroup *a, const SimGroup *b) {
    if (a->has_yielded != b->has_yielded)
        return b->has_yielded;
    return a->rank != b->rank ? a->rank < b->rank : a->pc < b->pc;
}

static inline SimGroup *next_among(SimWarp *warp, SimLanes lanes) {
    SimGroup *best = NULL;
    for (int i = 0; i < warp->group_count; i++)
        if (warp->groups[i].wait == SIM_READY && warp->groups[i].lanes & lanes &&
            (!best || goes_before(&warp->groups[i], best)))
            best = &warp->groups[i];
    if (best && best->has_yielded) // every ready group has yielded, so start a new round
        for (int i = 0; i < warp->group_count; i++)
            warp->groups[i].has_yielded = false;
    return best;
}

SimGroup *sim_warp_next(SimWarp *warp) {
    return next_among(warp, ~0U);
}

// The lanes that a group at a collective operation has to wait for.
static SimLanes partners(const SimWarp *warp, const SimGroup *group) {
    const SimOp *op = op_at(warp, group->pc);
    SimLanes named = 0;
    FOR_LANES (lane, group->lanes)
        named |= sim_collective_mask(op, warp, lane);
    return named & warp->live;
}

// Completes each collective operation whose lanes have all arrived or exited.
static bool finish_collectives(SimWarp *warp) {
    SimLanes arrived = 0;
    SimLanes synced = 0;
    for (int i = 0; i < warp->group_count; i++)
        arrived |= warp->groups[i].wait == SIM_AT_COLLECTIVE ? warp->groups[i].lanes : 0;
    for (int i = warp->group_count - 1; i >= 0 && arrived; i--) {
        if (warp->groups[i].wait != SIM_AT_COLLECTIVE)
            continue;
        SimLanes needed = partners(warp, &warp->groups[i]);
        if (needed & ~arrived)
            continue;
        SimGroup group = take(warp, &warp->groups[i]);
        const SimOp *op = op_at(warp, group.pc);
        if (warp->block->observer.collective)
            warp->block->observer.collective(warp->block->context, warp, op, group.lanes);
        if (!op->step) // __syncwarp, whose lanes may meet from different places
            synced |= group.lanes;
        else if (needed & ~group.lanes)
            return sim_warp_fault(warp, SIM_FAULT_UNSUPPORTED, op, group.lanes);
        else if (!op->step(op, warp, group.lanes))
            return false;
        send_on(warp, op, group.lanes);
    }
    if (synced && warp->block->observer.warp_barrier)
        warp->block->observer.warp_barrier(warp->block->context, warp, synced);
    return true;
}

void sim_warp_pass_barrier(SimWarp *warp) {
    for (int i = warp->group_count - 1; i >= 0; i--)
        if (warp->groups[i].wait == SIM_AT_BARRIER) {
            SimGroup group = take(warp, &warp->groups[i]);
            send_on(warp, op_at(warp, group.pc), group.lanes);
        }
}

static void call(SimWarp *warp, const SimOp *op, SimLanes lanes) {
    uint32_t *returns = sim_slot(warp, op->out[0]);
    FOR_LANES (lane, lanes)
        returns[lane] = pc_of(warp, op);
    send(warp, op, op->target, op->target_rank, lanes);
}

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
    if (block->observer.branch && op->control == SIM_JUMP && op->guard.bank == SIM_BANK_REGISTERS)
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
    case SIM_BARRIER:
        put(warp,
            (SimGroup){
                .pc = pc_of(warp, op), .rank = op->rank, .lanes = active, .wait = SIM_AT_BARRIER});
        return true;
    case SIM_COLLECTIVE:
        put(warp, (SimGroup){.pc = pc_of(warp, op),
                             .rank = op->rank,
                             .lanes = active,
                             .wait = SIM_AT_COLLECTIVE});
        return finish_collectives(warp);
    case SIM_TRAP: return sim_warp_fault(warp, SIM_FAULT_TRAP, op, active);
    default: return sim_warp_fault(warp, SIM_FAULT_UNSUPPORTED, op, active);
    }
}

void sim_warp_refuel(SimWarp *warp) {
    warp->fuel = FULL_FUEL;
}

// Runs the plain operations of a basic block, and returns the one that ends it, or NULL on a fault.
static inline const SimOp *run_basic_block(SimWarp *warp, const SimOp *first, SimLanes lanes) {
    SimBlock *block = warp->block;
    const SimOp *op = first->is_invariant && !block->is_traced ? first->next : first;
    while (op->control == SIM_PLAIN && !block->is_traced) {
        SimLanes active =
            op->guard.bank == SIM_BANK_REGISTERS ? lanes & sim_predicate(warp, op->guard) : lanes;
        const SimOp *next = op->next;
        if (op->starts_dot && op->dot->try_whole(op, warp, lanes))
            next = op->dot->last_sum->next;
        else if (active && !op->step(op, warp, active))
            return NULL;
        op = next;
    }
    for (; __builtin_expect(block->is_traced || op->control == SIM_PLAIN, false); op++) {
        if (block->is_traced)
            block->observer.operation(block->context, warp, op, lanes);
        if (op->control != SIM_PLAIN)
            break;
        SimLanes active = lanes & sim_predicate(warp, op->guard);
        if (active && !op->step(op, warp, active))
            return NULL;
    }
    block->steps += (uint64_t)(op - first) + 1;
    if (block->observer.run)
        block->observer.run(block->context, first, op, warp, lanes);
    return op;
}

// Takes a jump at once, if the lanes are the warp's only group, all go the same way and need not
// yield. Returns where they go, or else NULL.
static inline const SimOp *jump_together(SimWarp *warp, const SimOp *op, SimLanes lanes) {
    if (op->control != SIM_JUMP || warp->group_count)
        return NULL;
    SimLanes taken = lanes & sim_predicate(warp, op->guard);
    bool loops = (taken ? op->target_rank : op->next_rank) % 2;
    if ((taken && taken != lanes) || (loops && (op->polls || warp->has_peeked || warp->fuel <= 1)))
        return NULL;
    warp->fuel -= loops;
    tell_branch(warp, op, lanes, taken);
    return taken ? op_at(warp, op->target) : op + 1;
}

static inline bool run_lanes(SimWarp *warp, SimLanes allowed) {
    sim_warp_refuel(warp);
    for (SimGroup *next; warp->fuel > 0 && (next = next_among(warp, allowed));) {
        const SimOp *op = op_at(warp, next->pc);
        const SimOp *last;
        SimLanes lanes = next->lanes & allowed;
        if (!(next->lanes &= ~allowed))
            take(warp, next);
        while ((last = run_basic_block(warp, op, lanes)) &&
               (op = jump_together(warp, last, lanes))) {
        }
        if (!last || !transfer_control(warp, last, lanes))
            return false;
    }
    return true;
}

bool sim_warp_run(SimWarp *warp) {
    int together = warp->block->launch->lanes_together;
    SimLanes location = together ? ~0U >> (WARP_SIZE - together) : ~0U;
    for (SimLanes left = warp->present; left; left &= ~(location << sim_first_lane(left)))
        if (!run_lanes(warp, location << sim_first_lane(left)))
            return false;
    return true;
}

static bool step_group(SimWarp *warp, SimGroup *next) {
    SimGroup group = take(warp, next);
    const SimOp *op = op_at(warp, group.pc);
    if (op->control != SIM_PLAIN)
        return transfer_control(warp, op, group.lanes);
    SimLanes active = group.lanes & sim_predicate(warp, op->guard);
    put(warp, (SimGroup){.pc = group.pc + 1, .rank = op->rank, .lanes = group.lanes});
    return !active || op->step(op, warp, active);
}

// Whether a group is at glue, or at an unconditional jump or exit, which stepping runs without
// stopping. Lanes that have just taken a back edge stay at the loop's header, for the others to
// catch up.
static bool only_passes_through(const SimWarp *warp, const SimGroup *group) {
    const SimOp *op = op_at(warp, group->pc);
    bool leaves = op->control == SIM_JUMP || op->control == SIM_EXIT;
    return group->wait == SIM_READY && group->rank % 2 == 0 &&
           ((op->is_glue && op->control != SIM_TRAP) ||
            (leaves && op->guard.bank == SIM_BANK_CONSTANTS));
}

bool sim_warp_step(SimWarp *warp) {
    bool fine = step_group(warp, sim_warp_next(warp));
    for (int i = 0; fine && i < warp->group_count; i++)
        if (only_passes_through(warp, &warp->groups[i])) {
            fine = step_group(warp, &warp->groups[i]);
            i = -1;
        }
    return fine;
}
