// A loop is taken to be unrolled if it is one basic block, is small, and counts its iterations with
// an induction variable: a register to which it adds a constant. Nothing is really copied. The
// instructions that run the loop just get a part of their cost, and its branch is told how many
// iterations overlap.
#include "analysis/timing/unrolling.h"

// These describe habits of ptxas, which docs/model.md lists.
enum {
    UNROLLING_FACTOR = 4,
    MOST_UNROLLED_INSTRUCTIONS = 40,
    // ptxas keeps few registers for values that are on their way, and so starts only so many loads.
    MOST_LOADS_UNDER_WAY = 16,
};

// A loop that ends in a branch back to its start, or else in a branch out of it and a jump back.
// The numbers are indices of operations.
typedef struct {
    const SimOp *ops;
    int first;
    int branch; // the conditional one
    int last;   // the one that goes back, which may be the branch
} SimpleLoop;

static bool is_same_register(const PtxOperand *a, const PtxOperand *b) {
    return a->kind == PTX_OPERAND_REGISTER && b->kind == PTX_OPERAND_REGISTER &&
           a->index == b->index;
}

// Says whether an instruction adds a constant to a register, in place.
static bool is_induction(const PtxInstruction *source) {
    return source->opcode == PTX_ADD && source->operand_count == 3 &&
           source->operands[2].kind == PTX_OPERAND_INTEGER &&
           is_same_register(&source->operands[0], &source->operands[1]);
}

static bool is_induction_variable(const SimpleLoop *loop, const PtxOperand *operand) {
    for (int pc = loop->first; pc < loop->branch; pc++) {
        const PtxInstruction *source = loop->ops[pc].source;
        if (is_induction(source) && is_same_register(&source->operands[0], operand))
            return true;
    }
    return false;
}

// Returns the index of the comparison that decides the loop's branch, if it tests an induction
// variable, and otherwise -1. Only with such a test can ptxas work out the number of iterations
// beforehand.
static int find_count_test(const SimpleLoop *loop) {
    const PtxOperand *guard = &loop->ops[loop->branch].source->guard;
    for (int pc = loop->first; pc < loop->branch; pc++) {
        const PtxInstruction *test = loop->ops[pc].source;
        bool sets_guard = test->opcode == PTX_SETP && test->operand_count == 3 &&
                          is_same_register(&test->operands[0], guard);
        if (sets_guard && (is_induction_variable(loop, &test->operands[1]) ||
                           is_induction_variable(loop, &test->operands[2])))
            return pc;
    }
    return -1;
}

// Says whether a loop's body is small, has no branch, and is not under `#pragma unroll 1`.
static bool has_plain_body(const SimpleLoop *loop, const OpCost *costs, double issue_seconds) {
    double seconds = 0;
    for (int pc = loop->first; pc < loop->branch; pc++) {
        const SimOp *op = &loop->ops[pc];
        if (op->control != SIM_PLAIN || op->source->forbids_unrolling || costs[pc].has_branch)
            return false;
        seconds += costs[pc].seconds[UNIT_ISSUE];
    }
    return seconds <= MOST_UNROLLED_INSTRUCTIONS * issue_seconds;
}

static int count_global_loads(const SimpleLoop *loop) {
    int loads = 0;
    for (int pc = loop->first; pc < loop->branch; pc++)
        if (loop->ops[pc].access == SIM_LOAD && loop->ops[pc].space == PTX_SPACE_GLOBAL)
            loads++;
    return loads;
}

// Changes the costs of a loop whose comparison is at `test` to those of its unrolled form.
static void unroll(const SimpleLoop *loop, int test, OpCost *costs) {
    for (int pc = loop->first; pc <= loop->last; pc++) {
        bool runs_the_loop = pc >= loop->branch || pc == test || is_induction(loop->ops[pc].source);
        if (!runs_the_loop)
            continue;
        for (Unit unit = 0; unit < UNITS; unit++)
            costs[pc].seconds[unit] /= UNROLLING_FACTOR;
    }

    int loads = count_global_loads(loop);
    int overlapped = MOST_LOADS_UNDER_WAY / MAX(loads, 1);
    costs[loop->branch].overlapped_iterations = CLAMP(overlapped, 1, UNROLLING_FACTOR);
}

// Unrolls the loop that goes back to its start at `last`, if ptxas would.
static void try_unroll(const SimOp *ops, int last, OpCost *costs, double issue_seconds) {
    // An instruction with no guard has a SINK in its place.
    bool always_goes_back = ops[last].source->guard.kind == PTX_OPERAND_SINK;
    SimpleLoop loop = {
        .ops = ops,
        .first = (int)ops[last].target,
        .branch = always_goes_back ? last - 1 : last,
        .last = last,
    };
    if (loop.branch <= loop.first || ops[loop.branch].control != SIM_JUMP)
        return;
    if (!has_plain_body(&loop, costs, issue_seconds))
        return;

    int test = find_count_test(&loop);
    if (test >= 0)
        unroll(&loop, test, costs);
}

void unrolling_apply(const SimKernel *linked, OpCost *costs, double issue_seconds) {
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        // The linker's glue and the expansions of single instructions are only the simulator's.
        bool is_kernels_own = !op->is_glue && !op->source->expanded_from;
        if (op->control == SIM_JUMP && is_kernels_own && (int)op->target < pc)
            try_unroll(linked->ops.items, pc, costs, issue_seconds);
    }
}
