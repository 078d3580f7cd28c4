// Finds the operations that *steer* a kernel: those whose results can decide an address or a
// branch. The search goes backwards from each address and branch, and marks the registers that feed
// them until no more are found. Registers have no places yet, so an operand's `offset` is still its
// register's number.
//
// A kernel is *oblivious* if no value from memory steers it. Its accesses can then be counted
// without the rest of its arithmetic, which is much quicker.
#include "sim/linker.h"

#include "sim/fragment.h"

#include <stdlib.h>

// Marks a register as one that steers. Returns true if it was not marked before.
static bool mark(bool *steers, SimSlot slot) {
    if (!sim_is_register(slot) || steers[slot.offset])
        return false;
    steers[slot.offset] = true;
    return true;
}

static bool uses_carry(const PtxInstruction *instruction) {
    PtxOpcode opcode = instruction->opcode;
    return instruction->modifiers & PTX_MOD(CC) || opcode == PTX_ADDC || opcode == PTX_SUBC ||
           opcode == PTX_MADC;
}

// Says whether an operation does nothing but compute its results, or move data to or from an
// address. Any other is taken to steer.
static bool is_data_flow(const SimOp *op) {
    PtxOpcode opcode = op->source->opcode;
    if (op->is_glue || uses_carry(op->source) || opcode == PTX_TEX)
        return false;
    if (!op->access && !op->out_count)
        return false;
    return op->control == SIM_PLAIN || opcode == PTX_MMA || opcode == PTX_WMMA ||
           opcode == PTX_SHFL;
}

static bool has_steering_result(const bool *steers, const SimOp *op) {
    for (int i = 0; i < op->out_count; i++)
        if (op->out[i].offset != SINK_REGISTER && steers[op->out[i].offset])
            return true;
    return false;
}

// Says whether an input steers even if the operation's results do not. That is so for an address,
// for the mask of a collective operation such as a shuffle, which comes last, and for a matrix's
// row length, which comes before that.
static bool always_steers(const SimOp *op, int input) {
    if (op->control != SIM_COLLECTIVE)
        return op->access && input == 0;
    if (!op->access)
        return input == op->in_count - 1;
    return input < FRAGMENT_FIRST_STORED || input >= op->in_count - 2;
}

// Decides whether an operation steers, by the registers marked so far, and marks those of its
// inputs that do. Returns true if it marked any.
static bool mark_inputs(bool *steers, SimOp *op) {
    op->steers = !is_data_flow(op) || has_steering_result(steers, op);

    bool has_marked = false;
    if (op->steers || op->access || op->control == SIM_COLLECTIVE)
        has_marked = mark(steers, op->guard);
    for (int i = 0; i < op->in_count; i++)
        if (op->steers || always_steers(op, i))
            has_marked |= mark(steers, op->in[i]);
    return has_marked;
}

// A call's results come back through memory, so a kernel with calls is not oblivious.
static bool is_oblivious(const SimKernel *linked) {
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        if ((op->access && op->steers) || op->control == SIM_CALL)
            return false;
    }
    return true;
}

void sim_find_steering(Linker *linker) {
    SimKernel *linked = linker->linked;
    if (linked->module->is_debug)
        return;

    bool *steers = memory_alloc((size_t)linker->register_count, sizeof *steers);
    bool has_marked = true;
    while (has_marked) {
        has_marked = false;
        for (int pc = linked->ops.count - 1; pc >= 0; pc--)
            has_marked |= mark_inputs(steers, &linked->ops.items[pc]);
    }
    free(steers);

    linked->is_oblivious = is_oblivious(linked);
}

static bool do_nothing(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    (void)op;
    (void)warp;
    (void)lanes;
    return true;
}

// Returns a copy of an oblivious kernel that skips what neither steers nor accesses memory.
SimKernel sim_without_arithmetic(const SimKernel *linked) {
    size_t count = (size_t)linked->ops.count;
    SimOp *ops = memory_alloc(count, sizeof *ops);
    memcpy(ops, linked->ops.items, count * sizeof *ops);

    // Each operation's `next` leads past the plain ones that are left out or invariant.
    const SimOp *next = ops + count;
    for (int pc = linked->ops.count - 1; pc >= 0; pc--) {
        SimOp *op = &ops[pc];
        bool is_left_out = !op->steers && !op->access && !op->is_invariant;
        if (is_left_out)
            op->step = do_nothing;
        op->starts_dot = false;
        op->dot = NULL;
        op->next = next;

        bool is_skipped = op->control == SIM_PLAIN && (is_left_out || op->is_invariant);
        if (!is_skipped)
            next = op;
    }

    SimKernel copy = *linked;
    copy.ops.items = ops;
    return copy;
}
