// An operation's *role* is its part in synchronising by flags and locks. A thread *releases* its
// earlier accesses by writing a flag, and another *acquires* them by reading it. A *strong* access
// is an atomic or volatile one.
//
// Nothing in PTX says which variables are flags, so the roles are read off the code. If no thread
// ever uses what a strong access has read, the kernel has no flags. Otherwise every strong read may
// acquire, and every strong write may release. A *spin* is a loop that only waits for such a write.
#include "analysis/hazards/roles.h"

#include "analysis/hazards/dataflow.h"

#include <stdlib.h>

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

// Whether an access stays within its thread. The -G form reaches its variables by generic
// addresses, from the stack pointer.
static bool is_private(const SimKernel *linked, const SimOp *op) {
    if (op->space == PTX_SPACE_PARAM || op->space == PTX_SPACE_LOCAL)
        return true;
    if (op->source->opcode != PTX_LD && op->source->opcode != PTX_ST)
        return false;

    const PtxOperand *address = &op->source->operands[op->access == SIM_LOAD ? 1 : 0];
    const PtxFunction *function = &linked->module->functions.items[op->function];
    return address->kind == PTX_OPERAND_REGISTER &&
           strcmp(function->registers.items[address->index].name, "%SP") == 0;
}

// Whether any operation from `first` up to `end` stores where another thread might see it.
static bool has_visible_store(const SimKernel *linked, uint32_t first, uint32_t end) {
    const SimOp *ops = linked->ops.items;
    for (uint32_t pc = first; pc < end; pc++)
        if (ops[pc].access == SIM_STORE && !is_private(linked, &ops[pc]))
            return true;
    return false;
}

// A spin may take its first look at the flag just before its loop, which starts at `first`.
static void mark_first_look(const SimKernel *linked, uint8_t *roles, uint32_t first) {
    const SimOp *ops = linked->ops.items;
    for (uint32_t pc = first; pc > 0 && ops[pc - 1].function == ops[first].function; pc--) {
        const SimOp *op = &ops[pc - 1];
        if (op->access == SIM_LOAD && roles_is_strong(op))
            roles[pc - 1] |= ROLE_SPINS;
        if (op->control == SIM_BARRIER || (op->access && !is_private(linked, op)))
            return;
    }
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
        if (has_visible_store(linked, first, end))
            continue;
        for (uint32_t pc = first; pc <= end; pc++)
            mark_spin(linked, roles->of_op, pc);
        mark_first_look(linked, roles->of_op, first);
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

static bool is_warp_barrier(const SimOp *op) {
    return op->control == SIM_COLLECTIVE && op->source->modifiers & PTX_MOD(WARP);
}

// Finds the roles that an operation has whether or not the kernel signals.
static void find_plain_roles(const SimOp *op, uint8_t *role, Roles *roles) {
    if (roles_is_fence(op) || is_warp_barrier(op))
        roles->syncs_in_groups = true;
    if (op->source->expanded_from == PTX_CP && strstr(op->source->mnemonic, ".bulk")) {
        *role |= ROLE_COPIES_BULK;
        roles->copies_bulk = true;
    }
}

static void find_signal_roles(const SimKernel *linked, const SimOp *op, uint8_t *role,
                              Roles *roles) {
    if (may_acquire(op))
        *role |= ROLE_ACQUIRES;
    if (may_release(op, roles->polls))
        *role |= ROLE_RELEASES;
    if (roles_is_fence(op))
        roles->has_fence = true;
    if (roles_is_fence(op) && op->source->scope == PTX_SCOPE_BLOCK)
        roles->has_block_fence = true;

    bool may_wait = roles->polls && may_acquire(op) && op->access == SIM_LOAD;
    if (may_wait && op->space != PTX_SPACE_SHARED && !dataflow_is_only_compared(linked, op)) {
        *role |= ROLE_LOOKS_BACK;
        roles->looks_back = true;
    }
}

static bool is_barrier_header(const char *path) {
    return strstr(path, "/__barrier/") || strstr(path, "/std/barrier");
}

typedef ARRAY(PtxPlace) Places;

static bool has_place(const Places *places, PtxPlace place) {
    for (int i = 0; i < places->count; i++)
        if (ptx_same_place(places->items[i], place))
            return true;
    return false;
}

// A barrier with a completion function, or for the whole device, is made of plain stores and
// atomics from several headers. They are known by the user's lines that lead into the barrier's own
// header.
static void find_barriers(const SimKernel *linked, uint8_t *roles) {
    const SimOp *ops = linked->ops.items;
    Places calls = {0};
    bool is_in_header = false;
    for (int pc = 0; pc < linked->ops.count; pc++) {
        int file = ops[pc].source->inner_file;
        if (pc == 0 || file != ops[pc - 1].source->inner_file)
            is_in_header = is_barrier_header(ptx_file_path(linked->module, file));
        if (is_in_header && !has_place(&calls, ops[pc].place))
            *ARRAY_PUSH(&calls) = ops[pc].place;
    }

    for (int pc = 0; calls.count && pc < linked->ops.count; pc++)
        if (ops[pc].access && ops[pc].source->is_in_library && !ops[pc].source->expanded_from &&
            has_place(&calls, ops[pc].place))
            roles[pc] |= ROLE_IN_BARRIER;
    free(calls.items);
}

// Only in the `optimised` form of the kernel is it plain whether an atomic's result is used.
Roles roles_find(const SimKernel *linked, const SimKernel *optimised) {
    Roles roles = {
        .of_op = memory_alloc((size_t)linked->ops.count, 1),
        .signals = uses_a_strong_read(optimised),
    };
    find_spins(linked, &roles);
    if (roles.polls)
        find_barriers(linked, roles.of_op);

    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        find_plain_roles(op, &roles.of_op[pc], &roles);
        if (roles.signals)
            find_signal_roles(linked, op, &roles.of_op[pc], &roles);
    }
    return roles;
}
