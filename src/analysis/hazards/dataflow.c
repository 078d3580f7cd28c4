// These functions answer questions about where an operation's result goes. Each walks down the code
// with a set of *holders*: the registers that hold the result, or a value that was made from it. A
// register leaves the set when something else is written to it, and the walk ends when the set is
// empty.
#include "analysis/hazards/dataflow.h"

enum { MOST_HOLDERS = 64 }; // Any more than this are not followed.

typedef struct {
    uint32_t offsets[MOST_HOLDERS]; // of the registers' slots
    int count;
} Holders;

// Returns a slot's index among the holders, or -1.
static int find_holder(const Holders *holders, SimSlot slot) {
    if (slot.bank != SIM_BANK_REGISTERS)
        return -1;
    for (int i = 0; i < holders->count; i++)
        if (holders->offsets[i] == slot.offset)
            return i;
    return -1;
}

// Whether any of an operation's inputs, from `first_input` on, is a holder.
static bool reads_holder(const Holders *holders, const SimOp *op, int first_input) {
    for (int i = first_input; i < op->in_count; i++)
        if (find_holder(holders, op->in[i]) >= 0)
            return true;
    return false;
}

static void add_outputs(Holders *holders, const SimOp *op) {
    for (int i = 0; i < op->out_count; i++)
        if (find_holder(holders, op->out[i]) < 0 && holders->count < MOST_HOLDERS)
            holders->offsets[holders->count++] = op->out[i].offset;
}

static void remove_outputs(Holders *holders, const SimOp *op) {
    for (int i = 0; i < op->out_count; i++) {
        int at = find_holder(holders, op->out[i]);
        if (at >= 0)
            holders->offsets[at] = holders->offsets[--holders->count];
    }
}

// Returns the next operation of the same function, or NULL after its last.
static const SimOp *next_op(const SimKernel *linked, const SimOp *op) {
    const SimOp *next = op + 1;
    bool exists = next < linked->ops.items + linked->ops.count;
    return exists && next->function == op->function ? next : NULL;
}

bool dataflow_is_used(const SimKernel *linked, const SimOp *op) {
    Holders holders = {0};
    add_outputs(&holders, op);
    for (op = next_op(linked, op); op && holders.count; op = next_op(linked, op)) {
        if (reads_holder(&holders, op, 0))
            return true;
        remove_outputs(&holders, op);
    }
    return false;
}

// A test may first move, convert or mask the value that it compares.
static bool passes_value_on(const SimOp *op) {
    PtxOpcode opcode = op->source->opcode;
    return opcode == PTX_MOV || opcode == PTX_CVT || opcode == PTX_AND;
}

bool dataflow_is_only_compared(const SimKernel *linked, const SimOp *op) {
    Holders holders = {0};
    add_outputs(&holders, op);
    bool is_compared = false;
    for (op = next_op(linked, op); op && holders.count; op = next_op(linked, op)) {
        if (!reads_holder(&holders, op, 0)) {
            remove_outputs(&holders, op);
        } else if (passes_value_on(op)) {
            add_outputs(&holders, op);
        } else if (op->source->opcode == PTX_SETP) {
            is_compared = true;
            remove_outputs(&holders, op);
        } else {
            return false;
        }
    }
    return is_compared;
}

// Whether `store` writes a value that is computed from the result of `op`. A store's first input is
// its address, and a load through a holder gives an unrelated value.
bool dataflow_feeds(const SimKernel *linked, const SimOp *op, const SimOp *store) {
    if (store <= op)
        return false;

    Holders holders = {0};
    add_outputs(&holders, op);
    for (op = next_op(linked, op); op && holders.count; op = next_op(linked, op)) {
        if (op == store)
            return reads_holder(&holders, op, 1);
        if (!op->access && reads_holder(&holders, op, 0))
            add_outputs(&holders, op);
        else
            remove_outputs(&holders, op);
    }
    return false;
}
