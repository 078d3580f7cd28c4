#include "analysis/hazards/dataflow.h"

enum { MOST_HOLDERS = 64 };

// The registers that hold a result, or a value made from it.
typedef struct {
    uint32_t offsets[MOST_HOLDERS];
    int count;
} Holders;

static int find(const Holders *holders, SimSlot slot) {
    for (int i = 0; i < holders->count && slot.bank == SIM_BANK_REGISTERS; i++)
        if (holders->offsets[i] == slot.offset)
            return i;
    return -1;
}

static bool reads(const Holders *holders, const SimOp *op, int first) {
    for (int i = first; i < op->in_count; i++)
        if (find(holders, op->in[i]) >= 0)
            return true;
    return false;
}

static void assign(Holders *holders, const SimOp *op, bool holds) {
    for (int i = 0; i < op->out_count; i++) {
        int at = find(holders, op->out[i]);
        if (at >= 0 && !holds)
            holders->offsets[at] = holders->offsets[--holders->count];
        else if (at < 0 && holds && holders->count < MOST_HOLDERS)
            holders->offsets[holders->count++] = op->out[i].offset;
    }
}

static const SimOp *next_of(const SimKernel *linked, const SimOp *op) {
    return op + 1 < linked->ops.items + linked->ops.count && op[1].function == op->function ? op + 1
                                                                                            : NULL;
}

bool dataflow_is_used(const SimKernel *linked, const SimOp *op) {
    Holders holders = {0};
    for (assign(&holders, op, true); holders.count && (op = next_of(linked, op));
         assign(&holders, op, false))
        if (reads(&holders, op, 0))
            return true;
    return false;
}

bool dataflow_is_only_compared(const SimKernel *linked, const SimOp *op) {
    Holders holders = {0};
    bool is_compared = false;
    for (assign(&holders, op, true); holders.count && (op = next_of(linked, op));) {
        PtxOpcode opcode = op->source->opcode;
        bool does_read = reads(&holders, op, 0),
             copies = opcode == PTX_MOV || opcode == PTX_CVT || opcode == PTX_AND;
        if (does_read && !copies && opcode != PTX_SETP)
            return false;
        is_compared |= does_read && !copies;
        assign(&holders, op, does_read && copies);
    }
    return is_compared;
}

bool dataflow_feeds(const SimKernel *linked, const SimOp *op, const SimOp *store) {
    Holders holders = {0};
    for (assign(&holders, op, true); holders.count && (op = next_of(linked, op)) && op <= store;
         assign(&holders, op, !op->access && reads(&holders, op, 0)))
        if (op == store)
            return reads(&holders, op, 1);
    return false;
}
