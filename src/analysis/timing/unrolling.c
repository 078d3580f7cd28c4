#include "analysis/timing/unrolling.h"

// ptxas keeps few registers for values that are on their way, and so starts only so many loads.
enum { UNROLLED_TURNS = 4, MOST_UNROLLED_INSTRUCTIONS = 40, MOST_LOADS_UNDER_WAY = 16 };

static bool is_same_register(const PtxOperand *a, const PtxOperand *b) {
    return a->kind == PTX_OPERAND_REGISTER && b->kind == PTX_OPERAND_REGISTER &&
           a->index == b->index;
}

// Whether it adds a constant to a register, in place.
static bool is_induction(const SimOp *op) {
    const PtxInstruction *source = op->source;
    return source->opcode == PTX_ADD && source->operand_count == 3 &&
           source->operands[2].kind == PTX_OPERAND_INTEGER &&
           is_same_register(&source->operands[0], &source->operands[1]);
}

// Returns the comparison that decides `branch`, if it tests an induction variable. Only then can
// ptxas work out the number of turns beforehand.
static const SimOp *find_count_test(const SimOp *first, const SimOp *branch) {
    for (const SimOp *test = first; test < branch; test++) {
        const PtxOperand *operands = test->source->operands;
        if (test->source->opcode != PTX_SETP || test->source->operand_count != 3 ||
            !is_same_register(&operands[0], &branch->source->guard))
            continue;
        for (const SimOp *op = first; op < branch; op++)
            if (is_induction(op) && (is_same_register(op->source->operands, &operands[1]) ||
                                     is_same_register(op->source->operands, &operands[2])))
                return test;
    }
    return NULL;
}

// The loop must be one basic block. That ends in a branch back to its start, or else in a branch
// out of the loop and a jump back.
static void try_unroll(const SimOp *ops, OpCost *costs, const SimOp *last, double issue) {
    const SimOp *first = ops + last->target;
    const SimOp *branch = last - (last->source->guard.kind == PTX_OPERAND_SINK);
    if (branch <= first || branch->control != SIM_JUMP)
        return;
    double seconds = 0;
    int loads = 0;
    for (const SimOp *op = first; op < branch; op++) {
        if (op->control != SIM_PLAIN || op->source->forbids_unrolling || costs[op - ops].branches)
            return;
        seconds += costs[op - ops].seconds[UNIT_ISSUE];
        loads += op->access == SIM_LOAD && op->space == PTX_SPACE_GLOBAL;
    }
    const SimOp *test = find_count_test(first, branch);
    if (!test || seconds > MOST_UNROLLED_INSTRUCTIONS * issue)
        return;
    for (const SimOp *op = first; op <= last; op++)
        for (Unit unit = 0; unit < UNITS && (op >= branch || op == test || is_induction(op));
             unit++)
            costs[op - ops].seconds[unit] /= UNROLLED_TURNS;
    costs[branch - ops].overlapped_turns =
        CLAMP(MOST_LOADS_UNDER_WAY / MAX(loads, 1), 1, UNROLLED_TURNS);
}

void unrolling_apply(const SimKernel *linked, OpCost *costs, double issue) {
    const SimOp *ops = linked->ops.items;
    for (const SimOp *op = ops; op < ops + linked->ops.count; op++)
        if (op->control == SIM_JUMP && !op->is_glue && !op->source->expanded_from &&
            ops + op->target < op)
            try_unroll(ops, costs, op, issue);
}
