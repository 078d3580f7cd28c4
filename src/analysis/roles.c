#include "analysis/roles.h"

// A loop that polls memory and stores nothing is waiting for a flag.
static void find_spins(const SimKernel *linked, uint8_t *roles) {
    const SimOp *ops = linked->ops.items;
    for (uint32_t end = 0; end < (uint32_t)linked->ops.count; end++) {
        bool spins = ops[end].control == SIM_JUMP && ops[end].polls && ops[end].target <= end;
        for (uint32_t pc = ops[end].target; spins && pc < end; pc++)
            spins = ops[pc].access != SIM_STORE || ops[pc].space == PTX_SPACE_PARAM ||
                    ops[pc].space == PTX_SPACE_LOCAL;
        for (uint32_t pc = ops[end].target; spins && pc <= end; pc++)
            roles[pc] = SPINS;
    }
}

uint8_t *roles_find(const SimKernel *linked) {
    uint8_t *roles = memory_alloc((size_t)linked->ops.count, 1);
    bool has_fence = false;

    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        has_fence |= op->source->opcode == PTX_MEMBAR || op->source->opcode == PTX_FENCE;
    }
    find_spins(linked, roles);
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        bool is_atomic = op->access == SIM_ATOMIC;
        if ((is_atomic && op->source->modifiers & (PTX_MOD(CAS) | PTX_MOD(EXCH))) ||
            (!is_atomic && op->access && op->source->has_memory_order) ||
            (roles[pc] & SPINS && (is_atomic || (op->access && roles_is_volatile(op)))))
            roles[pc] |= IS_FLAG | ACQUIRES;
        if (is_atomic && has_fence)
            roles[pc] |= ACQUIRES;
        if (is_atomic || (op->access == SIM_STORE && roles_is_volatile(op)))
            roles[pc] |= RELEASES;
    }
    return roles;
}
