#include "analysis/hazards/roles.h"

#include "analysis/hazards/dataflow.h"

static void mark_spin(const SimKernel *linked, uint8_t *roles, uint32_t pc) {
    const SimOp *ops = linked->ops.items;
    if (roles[pc] & ROLE_SPINS)
        return;
    roles[pc] |= ROLE_SPINS;
    if (ops[pc].control != SIM_CALL)
        return;
    for (uint32_t inner = ops[pc].target; inner < (uint32_t)linked->ops.count; inner++) {
        mark_spin(linked, roles, inner);
        if (ops[inner].control == SIM_RETURN)
            break;
    }
}

static void find_spins(const SimKernel *linked, Roles *roles) {
    const SimOp *ops = linked->ops.items;
    for (uint32_t end = 0; end < (uint32_t)linked->ops.count; end++) {
        bool spins = ops[end].control == SIM_JUMP && ops[end].polls && ops[end].target <= end;
        roles->polls |= spins;
        for (uint32_t pc = ops[end].target; spins && pc < end; pc++)
            spins = ops[pc].access != SIM_STORE || ops[pc].space == PTX_SPACE_PARAM ||
                    ops[pc].space == PTX_SPACE_LOCAL;
        for (uint32_t pc = ops[end].target; spins && pc <= end; pc++)
            mark_spin(linked, roles->of_op, pc);
    }
}

static bool signals(const SimKernel *linked) {
    for (const SimOp *op = linked->ops.items; op < linked->ops.items + linked->ops.count; op++)
        if (roles_is_strong(op) && op->access != SIM_STORE && dataflow_is_used(linked, op))
            return true;
    return false;
}

// A thread that arrives at a barrier learns nothing of the others until it waits there.
static bool only_arrives(const SimOp *op) {
    return op->source->order == PTX_RELEASE &&
           op->source->modifiers & (PTX_MOD(ARRIVE) | PTX_MOD(INC));
}

Roles roles_find(const SimKernel *linked, const SimKernel *optimised) {
    Roles roles = {.of_op = memory_alloc((size_t)linked->ops.count, 1),
                   .signals = signals(optimised)};
    find_spins(linked, &roles);
    for (int pc = 0; pc < linked->ops.count && roles.signals; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        roles.has_fence |= roles_is_fence(op);
        roles.has_block_fence |= roles_is_fence(op) && op->source->scope == PTX_SCOPE_BLOCK;
        if (roles_is_strong(op))
            roles.of_op[pc] |=
                (op->access != SIM_STORE && op->out_count && !only_arrives(op) ? ROLE_ACQUIRES
                                                                               : 0) |
                (op->access != SIM_LOAD ? ROLE_RELEASES : 0);
        else if (op->access == SIM_STORE && roles.polls && !ptx_type_is_float(op->source->type))
            roles.of_op[pc] |= ROLE_RELEASES; // people free a lock with a plain store too
    }
    return roles;
}
