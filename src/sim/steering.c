// Finds the operations that steer a kernel: those whose results can decide an address or a branch.
#include "sim/linker.h"

#include <stdlib.h>

static bool mark(bool *steers, SimSlot slot) {
    if (slot.bank != SIM_BANK_REGISTERS || steers[slot.offset])
        return false;
    return steers[slot.offset] = true;
}

// Whether an operation does nothing but compute its results, or move data to or from an address.
static bool is_data_flow(const SimOp *op) {
    PtxOpcode opcode = op->source->opcode;
    bool has_carry = op->source->modifiers & PTX_MOD(CC) || opcode == PTX_ADDC ||
                     opcode == PTX_SUBC || opcode == PTX_MADC;
    bool is_product = opcode == PTX_MMA || opcode == PTX_WMMA;
    return !op->is_glue && !has_carry && opcode != PTX_TEX && (op->access || op->out_count) &&
           (op->control == SIM_PLAIN || is_product || opcode == PTX_SHFL);
}

// An address is the first input, or for a fragment the third. A collective ends with its mask,
// after a fragment's row length.
static bool mark_inputs(bool *steers, SimOp *op) {
    op->steers = !is_data_flow(op);
    for (int i = 0; i < op->out_count; i++)
        op->steers |= op->out[i].offset != SINK_REGISTER && steers[op->out[i].offset];
    bool is_collective = op->control == SIM_COLLECTIVE;
    bool has_changed = (op->steers || op->access || is_collective) && mark(steers, op->guard);
    for (int i = 0; i < op->in_count; i++)
        if (op->steers || (op->access && i <= (is_collective ? 2 : 0)) ||
            (is_collective && i >= op->in_count - (op->access ? 2 : 1)))
            has_changed |= mark(steers, op->in[i]);
    return has_changed;
}

void sim_find_steering(Linker *linker) {
    SimKernel *linked = linker->linked;
    SimOp *ops = linked->ops.items;
    SimOp *end = ops + linked->ops.count;
    bool *steers = memory_alloc((size_t)linker->register_count, sizeof *steers);
    for (bool has_changed = !linked->module->is_debug; has_changed;) {
        has_changed = false;
        for (SimOp *op = end; op-- > ops;)
            has_changed |= mark_inputs(steers, op);
    }
    linked->is_oblivious = !linked->module->is_debug;
    for (const SimOp *op = ops; op < end; op++) // a call's results come back through memory
        linked->is_oblivious &= !(op->access && op->steers) && op->control != SIM_CALL;
    free(steers);
}

static bool do_nothing(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    (void)op, (void)warp, (void)lanes;
    return true;
}

SimKernel sim_without_arithmetic(const SimKernel *linked) {
    SimKernel copy = *linked;
    size_t count = (size_t)linked->ops.count;
    SimOp *ops = copy.ops.items =
        memcpy(memory_alloc(count, sizeof(SimOp)), linked->ops.items, count * sizeof(SimOp));
    const SimOp *next = ops + count;
    for (SimOp *op = ops + count; op-- > ops;) {
        bool is_left_out = !op->steers && !op->access && !op->is_invariant;
        op->step = is_left_out ? do_nothing : op->step;
        op->next = next;
        op->starts_dot = false;
        op->dot = NULL;
        next = op->control == SIM_PLAIN && (is_left_out || op->is_invariant) ? next : op;
    }
    return copy;
}
