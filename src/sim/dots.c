// Finds the dot products in a kernel: see SimDot.
#include "sim/linker.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TERMS = 256, FARTHEST = 1 << 30 };

typedef struct {
    const SimOp *loads[2], *sum;
} Term;

static bool is_unguarded(const SimOp *op, PtxOpcode opcode, PtxModifiers allowed) {
    return op->control == SIM_PLAIN && op->source->opcode == opcode &&
           op->source->type == PTX_F32 && op->source->guard.kind == PTX_OPERAND_SINK &&
           !(op->source->modifiers & ~allowed);
}

static bool is_same(SimSlot a, SimSlot b) {
    return a.bank == b.bank && a.offset == b.offset;
}

// Whether an input is an operation's result, and the only use of it.
static bool alone_uses(const int *reads, SimSlot input, const SimOp *op) {
    return is_same(input, op->out[0]) && reads[input.offset] == 1;
}

// Recognises two loads, and then a multiply-add of their results.
static bool read_term(const int *reads, const SimOp *op, Term *term) {
    const PtxModifiers spaces = PTX_MOD(GLOBAL) | PTX_MOD(SHARED) | PTX_MOD(CONST);
    if (!op->access || !is_unguarded(op, PTX_LD, spaces) || !op->next->access ||
        !is_unguarded(op->next, PTX_LD, spaces) ||
        !is_unguarded(op->next->next, PTX_FMA, PTX_MOD(RN)))
        return false;
    const SimOp *sum = op->next->next;
    bool is_swapped = !is_same(sum->in[0], op->out[0]);
    *term = (Term){.loads = {is_swapped ? op->next : op, is_swapped ? op : op->next}, .sum = sum};
    return alone_uses(reads, sum->in[0], term->loads[0]) &&
           alone_uses(reads, sum->in[1], term->loads[1]) && !is_same(op->next->in[0], op->out[0]);
}

static bool add_term(SimDot *dot, const Term *term) {
    for (int side = 0; side < 2; side++) {
        const SimOp *load = term->loads[side];
        const SimOp *first = dot->loads[side];
        uint64_t distance = load->displacement - first->displacement;
        if (!is_same(load->in[0], first->in[0]) || load->space != first->space || distance % 4 ||
            distance + FARTHEST > 2U * FARTHEST || is_same(load->in[0], term->sum->out[0]))
            return false;
        dot->terms[dot->term_count][side].displacement = (int32_t)distance;
        dot->terms[dot->term_count][side].ops_after = (int32_t)(load - first);
    }
    for (int side = 0; side < 2; side++) {
        dot->lowest[side] = MIN(dot->lowest[side], dot->terms[dot->term_count][side].displacement);
        dot->highest[side] =
            MAX(dot->highest[side], dot->terms[dot->term_count][side].displacement);
    }
    dot->term_count++;
    dot->last_sum = term->sum;
    return true;
}

void sim_find_dots(Linker *linker) {
    SimOp *ops = linker->linked->ops.items;
    SimOp *end = ops + linker->linked->ops.count;
    if (!linker->signatures->try_dot || linker->module->ptx->is_debug)
        return;
    int *reads = memory_alloc((size_t)linker->register_count, sizeof *reads);
    for (const SimOp *op = ops; op < end; op++)
        for (int i = 0; i < op->in_count; i++)
            if (op->in[i].bank == SIM_BANK_REGISTERS)
                reads[op->in[i].offset]++;
    SimDot *dot = memory_alloc(1, sizeof *dot + MOST_TERMS * sizeof dot->terms[0]);
    for (SimOp *op = ops; op < end; op++) {
        Term term;
        if (!read_term(reads, op, &term))
            continue;
        *dot = (SimDot){.try_whole = linker->signatures->try_dot,
                        .loads = {term.loads[0], term.loads[1]},
                        .first_sum = term.sum};
        while (add_term(dot, &term) && dot->term_count < MOST_TERMS &&
               read_term(reads, dot->last_sum->next, &term) &&
               alone_uses(reads, term.sum->in[2], dot->last_sum)) {
        }
        size_t size = sizeof *dot + (size_t)dot->term_count * sizeof dot->terms[0];
        if (dot->term_count) {
            op->dot = ops[op->next - ops].dot = memcpy(memory_alloc(1, size), dot, size);
            op->starts_dot = true;
            op += dot->last_sum - op;
        }
    }
    free(dot);
    free(reads);
}
