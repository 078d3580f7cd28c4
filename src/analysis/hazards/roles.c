// An operation's *role* is its part in synchronising by flags and locks. A thread *releases* its
// earlier accesses by writing a flag, and another *acquires* them by reading it. A *strong* access
// is an atomic or volatile one.
//
// Nothing in PTX says which variables are flags, so the roles are read off the code. If no thread
// ever uses what a strong access has read, the kernel has no flags. Otherwise every strong read may
// acquire, and every strong write may release. A *spin* is a loop that only waits for such a write.
#include "analysis/hazards/roles.h"

#include "analysis/hazards/dataflow.h"

// Marks an operation as part of a spin, and with it any function that it calls.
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

// Whether any operation from `first` up to `end` stores where another thread might see it.
static bool has_visible_store(const SimOp *ops, uint32_t first, uint32_t end) {
    for (uint32_t pc = first; pc < end; pc++) {
        bool is_private = ops[pc].space == PTX_SPACE_PARAM || ops[pc].space == PTX_SPACE_LOCAL;
        if (ops[pc].access == SIM_STORE && !is_private)
            return true;
    }
    return false;
}

// A loop *polls* if it may be waiting for another thread. It is a spin if it also stores nothing
// that others could see.
static void find_spins(const SimKernel *linked, Roles *roles) {
    const SimOp *ops = linked->ops.items;
    for (uint32_t end = 0; end < (uint32_t)linked->ops.count; end++) {
        uint32_t first = ops[end].target;
        bool ends_polling_loop = ops[end].control == SIM_JUMP && ops[end].polls && first <= end;
        if (!ends_polling_loop)
            continue;

        roles->polls = true;
        if (has_visible_store(ops, first, end))
            continue;
        for (uint32_t pc = first; pc <= end; pc++)
            mark_spin(linked, roles->of_op, pc);
    }
}

static bool uses_a_strong_read(const SimKernel *linked) {
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        if (roles_is_strong(op) && op->access != SIM_STORE && dataflow_is_used(linked, op))
            return true;
    }
    return false;
}

// A thread that arrives at a barrier in memory learns nothing of the others until it waits there.
static bool only_arrives(const SimOp *op) {
    return op->source->order == PTX_RELEASE &&
           op->source->modifiers & (PTX_MOD(ARRIVE) | PTX_MOD(INC));
}

static bool may_acquire(const SimOp *op) {
    return roles_is_strong(op) && op->access != SIM_STORE && op->out_count && !only_arrives(op);
}

// People free a lock with a plain store too, so in a kernel that polls any stored integer counts.
static bool may_release(const SimOp *op, bool kernel_polls) {
    if (roles_is_strong(op))
        return op->access != SIM_LOAD;
    return kernel_polls && op->access == SIM_STORE && !ptx_type_is_float(op->source->type);
}

// Only in the `optimised` form of the kernel is it plain whether an atomic's result is used.
Roles roles_find(const SimKernel *linked, const SimKernel *optimised) {
    Roles roles = {
        .of_op = memory_alloc((size_t)linked->ops.count, 1),
        .signals = uses_a_strong_read(optimised),
    };
    find_spins(linked, &roles);
    if (!roles.signals)
        return roles;

    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        if (may_acquire(op))
            roles.of_op[pc] |= ROLE_ACQUIRES;
        if (may_release(op, roles.polls))
            roles.of_op[pc] |= ROLE_RELEASES;
        if (roles_is_fence(op))
            roles.has_fence = true;
        if (roles_is_fence(op) && op->source->scope == PTX_SCOPE_BLOCK)
            roles.has_block_fence = true;
    }
    return roles;
}
