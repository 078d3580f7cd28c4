#include "analysis/replay/lockstep.h"

static const SimGroup *next_of(const Lockstep *lockstep, SimBlock *block, int warp) {
    return lockstep->resting >> warp & 1 ? NULL : sim_warp_next(&block->warps[warp]);
}

static const SimOp *op_of(const SimBlock *block, const SimGroup *group) {
    return &block->launch->linked->ops.items[group->pc];
}

static void pass_to(Lockstep *lockstep, int warp) {
    lockstep->warp = warp;
    lockstep->has_run = lockstep->has_accessed = lockstep->has_turned = false;
}

// Whether a group's next operation belongs to the current statement. The increment, back edge and
// test of a `for` line are one statement. A whole loop on one line is a statement per iteration.
static bool stays_in_statement(Lockstep *lockstep, const SimBlock *block, const SimGroup *group) {
    if (!group || !ptx_same_place(op_of(block, group)->place, lockstep->place))
        return false;
    if (group->rank % 2 == 0 || !lockstep->has_run)
        return true;
    bool stays = !lockstep->has_accessed && !lockstep->has_turned;
    lockstep->has_turned = true;
    return stays;
}

static LockstepTick continue_statement(Lockstep *lockstep, SimBlock *block) {
    for (; lockstep->is_under_way && lockstep->warp < block->warp_count;
         pass_to(lockstep, lockstep->warp + 1)) {
        const SimGroup *group = next_of(lockstep, block, lockstep->warp);
        if (stays_in_statement(lockstep, block, group))
            return (LockstepTick){.warp = &block->warps[lockstep->warp],
                                  .op = op_of(block, group),
                                  .lanes = group->lanes};
        if (lockstep->order == WARPS_APART && lockstep->has_run)
            break;
    }
    return (LockstepTick){0};
}

static const SimGroup *hindmost(const Lockstep *lockstep, SimBlock *block) {
    const SimGroup *best = NULL;
    for (int i = 0; i < block->warp_count && !(best && lockstep->order == WARPS_APART); i++) {
        const SimGroup *group = next_of(lockstep, block, i);
        if (group && (!best || (group->rank != best->rank ? group->rank < best->rank
                                                          : group->pc < best->pc)))
            best = group;
    }
    return best;
}

LockstepTick lockstep_next(Lockstep *lockstep, SimBlock *block) {
    LockstepTick turn = continue_statement(lockstep, block);
    if (turn.warp)
        return turn;
    const SimGroup *group = hindmost(lockstep, block);
    while (!group && (lockstep->resting || sim_block_release(block))) {
        lockstep->resting = 0;
        group = hindmost(lockstep, block);
    }
    if (!group)
        return turn;
    lockstep->place = op_of(block, group)->place;
    lockstep->is_under_way = true;
    pass_to(lockstep, 0);
    turn = continue_statement(lockstep, block);
    turn.begins_statement = true;
    return turn;
}

bool lockstep_take(Lockstep *lockstep, LockstepTick turn) {
    SimWarp *warp = turn.warp;
    if (warp->fuel <= 0)
        sim_warp_refuel(warp);
    warp->block->is_polling = false;
    bool fine = sim_warp_step(warp);
    lockstep->has_run = true;
    lockstep->has_accessed |= turn.op->access && turn.op->space <= PTX_SPACE_SHARED;
    lockstep->resting |= (uint32_t)warp->block->is_polling << warp->index;
    return fine;
}
