// A statement is a run of operations that have one place in the source. The next statement is that
// of the lanes which are furthest behind, and each warp in order then runs its share of it. So
// lanes that have diverged reconverge, as they do in the simulator's own schedule.
//
// A group is some lanes of a warp that are at one operation. Its rank rises along the flow of
// control, and is odd if the group has just taken a loop's back edge.
//
// A *tick* is one operation of one warp. A warp *rests* once it has polled for another thread,
// until no other warp can run.
#include "analysis/replay/lockstep.h"

#include "sim/warp_run.h"

// Returns the group that a warp would run next, or NULL if it has none or is resting.
static const SimGroup *next_group(const Lockstep *lockstep, SimBlock *block, int warp) {
    return lockstep->resting >> warp & 1 ? NULL : sim_warp_next(&block->warps[warp]);
}

static const SimOp *op_of(const SimBlock *block, const SimGroup *group) {
    return &block->launch->linked->ops.items[group->pc];
}

static void give_turn_to(Lockstep *lockstep, int warp) {
    lockstep->warp = warp;
    lockstep->has_run = false;
    lockstep->has_accessed = false;
    lockstep->has_looped = false;
}

// Whether a group's next operation belongs to the current statement. The increment, back edge and
// test of a `for` line are one statement. A whole loop on one line is a statement per iteration.
static bool stays_in_statement(Lockstep *lockstep, const SimBlock *block, const SimGroup *group) {
    if (!group || !ptx_same_place(op_of(block, group)->place, lockstep->place))
        return false;
    bool has_just_looped = group->rank % 2 == 1 && lockstep->has_run;
    if (!has_just_looped)
        return true;

    bool stays = !lockstep->has_accessed && !lockstep->has_looped;
    lockstep->has_looped = true;
    return stays;
}

// Returns the next tick of the current statement, or one with no warp if the statement is over.
static LockstepTick continue_statement(Lockstep *lockstep, SimBlock *block) {
    while (lockstep->is_under_way && lockstep->warp < block->warp_count) {
        const SimGroup *group = next_group(lockstep, block, lockstep->warp);
        if (stays_in_statement(lockstep, block, group))
            return (LockstepTick){
                .warp = &block->warps[lockstep->warp],
                .op = op_of(block, group),
                .lanes = group->lanes,
            };
        if (lockstep->order == WARPS_APART && lockstep->has_run)
            break;
        give_turn_to(lockstep, lockstep->warp + 1);
    }
    return (LockstepTick){0};
}

static bool is_behind(const SimGroup *a, const SimGroup *b) {
    return a->rank != b->rank ? a->rank < b->rank : a->pc < b->pc;
}

// Returns the group whose statement comes next: the one that is furthest behind or, if the warps
// run apart, that of the first warp that can run. NULL if none can.
static const SimGroup *choose_group(const Lockstep *lockstep, SimBlock *block) {
    const SimGroup *hindmost = NULL;
    for (int warp = 0; warp < block->warp_count; warp++) {
        const SimGroup *group = next_group(lockstep, block, warp);
        if (group && lockstep->order == WARPS_APART)
            return group;
        if (group && (!hindmost || is_behind(group, hindmost)))
            hindmost = group;
    }
    return hindmost;
}

// Chooses the tick to run next. It has no warp if no thread can run.
LockstepTick lockstep_next(Lockstep *lockstep, SimBlock *block) {
    LockstepTick tick = continue_statement(lockstep, block);
    if (tick.warp)
        return tick;

    // If no warp can run, the resting ones are woken, or else the barrier is released.
    const SimGroup *group = choose_group(lockstep, block);
    while (!group && (lockstep->resting || sim_block_release(block))) {
        lockstep->resting = 0;
        group = choose_group(lockstep, block);
    }
    if (!group)
        return tick;

    lockstep->place = op_of(block, group)->place;
    lockstep->is_under_way = true;
    give_turn_to(lockstep, 0);
    tick = continue_statement(lockstep, block);
    tick.begins_statement = true;
    return tick;
}

// Runs a tick, and returns false on a fault.
bool lockstep_run(Lockstep *lockstep, LockstepTick tick) {
    SimWarp *warp = tick.warp;
    // Fuel is the loop iterations that are left before the simulator has a warp yield to the
    // others.
    if (warp->fuel <= 0)
        sim_warp_refuel(warp);
    warp->block->is_polling = false;
    bool fine = sim_warp_step(warp);

    lockstep->has_run = true;
    // The spaces up to the shared one are generic, global and shared.
    if (tick.op->access && tick.op->space <= PTX_SPACE_SHARED)
        lockstep->has_accessed = true;
    if (warp->block->is_polling)
        lockstep->resting |= 1U << warp->index;
    return fine;
}
