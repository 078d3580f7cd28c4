// Finds the dot products in a kernel, which are the inner loop of a matrix product once the
// compiler has unrolled it. Each *term* is two loads of floats and then a multiply-add of them,
// which adds to the term before. The two loads are the term's *sides*.
//
// A dot product that runs whole writes only its last sum. So every other value in it must be read
// just once, by the product itself. Registers have no places yet, so an operand's `offset` is still
// its register's number.
#include "sim/linker.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TERMS = 256 };

// A load may be this many bytes from the first of its side, so that the distance fits in an int.
enum { FARTHEST = 1 << 30 };

typedef struct {
    const SimOp *loads[2]; // in the order of the multiply-add's factors
    const SimOp *sum;
} DotTerm;

// Says whether an operation is an unguarded one on floats, with no modifiers but the allowed ones.
static bool is_simple(const SimOp *op, PtxOpcode opcode, PtxModifiers allowed) {
    const PtxInstruction *source = op->source;
    return op->control == SIM_PLAIN && source->opcode == opcode && source->type == PTX_F32 &&
           !sim_has_guard(source) && !(source->modifiers & ~allowed);
}

static bool is_simple_load(const SimOp *op) {
    return op->access && is_simple(op, PTX_LD, PTX_MOD(GLOBAL) | PTX_MOD(SHARED) | PTX_MOD(CONST));
}

static bool is_same(SimSlot a, SimSlot b) {
    return a.bank == b.bank && a.offset == b.offset;
}

// Returns how many inputs read each register, in an array that the caller frees.
static int *count_reads(const Linker *linker) {
    int *reads = memory_alloc((size_t)linker->register_count, sizeof *reads);
    for (int pc = 0; pc < linker->linked->ops.count; pc++) {
        const SimOp *op = &linker->linked->ops.items[pc];
        for (int i = 0; i < op->in_count; i++)
            if (sim_is_register(op->in[i]))
                reads[op->in[i].offset]++;
    }
    return reads;
}

// Says whether an input is an operation's result, and the only use of it.
static bool is_only_use(const int *reads, SimSlot input, const SimOp *op) {
    return is_same(input, op->out[0]) && reads[input.offset] == 1;
}

// Says whether a term begins at an operation, and if so fills in `term`.
static bool read_term(const int *reads, const SimOp *first, DotTerm *term) {
    if (!is_simple_load(first) || !is_simple_load(first->next))
        return false;
    const SimOp *second = first->next;
    const SimOp *sum = second->next;
    if (!is_simple(sum, PTX_FMA, PTX_MOD(RN)) || is_same(second->in[0], first->out[0]))
        return false;

    bool is_in_order = is_same(sum->in[0], first->out[0]);
    term->loads[0] = is_in_order ? first : second;
    term->loads[1] = is_in_order ? second : first;
    term->sum = sum;
    return is_only_use(reads, sum->in[0], term->loads[0]) &&
           is_only_use(reads, sum->in[1], term->loads[1]);
}

// Says whether one side of a term loads a whole number of words away from the product's first load
// on that side, by the same address register.
static bool continues_side(const SimDot *dot, const DotTerm *term, int side) {
    const SimOp *load = term->loads[side];
    const SimOp *first = dot->loads[side];
    if (!is_same(load->in[0], first->in[0]) || load->space != first->space)
        return false;

    int64_t distance = (int64_t)(load->displacement - first->displacement);
    bool overwrites_address = is_same(load->in[0], term->sum->out[0]);
    return distance % 4 == 0 && distance >= -FARTHEST && distance <= FARTHEST &&
           !overwrites_address;
}

static void add_term(SimDot *dot, const DotTerm *term) {
    for (int side = 0; side < 2; side++) {
        const SimOp *load = term->loads[side];
        const SimOp *first = dot->loads[side];
        int32_t displacement = (int32_t)(load->displacement - first->displacement);
        dot->terms[dot->term_count][side] =
            (SimDotLoad){.displacement = displacement, .ops_after = (int32_t)(load - first)};
        dot->lowest[side] = MIN(dot->lowest[side], displacement);
        dot->highest[side] = MAX(dot->highest[side], displacement);
    }
    dot->term_count++;
    dot->last_sum = term->sum;
}

// Fills in the longest dot product that begins with a term. It may have no terms at all.
static void read_dot(const int *reads, DotTerm term, SimDot *dot) {
    *dot = (SimDot){.loads = {term.loads[0], term.loads[1]}, .first_sum = term.sum};
    while (continues_side(dot, &term, 0) && continues_side(dot, &term, 1)) {
        add_term(dot, &term);
        if (dot->term_count == MOST_TERMS || !read_term(reads, dot->last_sum->next, &term))
            return;
        if (!is_only_use(reads, term.sum->in[2], dot->last_sum))
            return;
    }
}

static size_t dot_size(int term_count) {
    return sizeof(SimDot) + (size_t)term_count * sizeof(SimDotLoad[2]);
}

// Gives the two loads from `pc` on a copy of the dot product that they begin.
static void attach_dot(const Linker *linker, int pc, const SimDot *found) {
    size_t size = dot_size(found->term_count);
    SimDot *dot = memory_alloc(1, size);
    memcpy(dot, found, size);
    dot->try_whole = linker->signatures->try_dot;

    SimOp *ops = linker->linked->ops.items;
    ptrdiff_t second_pc = ops[pc].next - ops;
    ops[pc].starts_dot = true;
    ops[pc].dot = dot;
    ops[second_pc].dot = dot;
}

// A CPU without wide vectors has no `try_dot`, and the -G form must show every value.
void sim_find_dots(Linker *linker) {
    if (!linker->signatures->try_dot || linker->module->ptx->is_debug)
        return;

    const SimOp *ops = linker->linked->ops.items;
    int *reads = count_reads(linker);
    SimDot *found = memory_alloc(1, dot_size(MOST_TERMS));
    for (int pc = 0; pc < linker->linked->ops.count; pc++) {
        DotTerm term;
        if (!read_term(reads, &ops[pc], &term))
            continue;
        read_dot(reads, term, found);
        if (found->term_count) {
            attach_dot(linker, pc, found);
            pc = (int)(found->last_sum - ops);
        }
    }
    free(found);
    free(reads);
}
