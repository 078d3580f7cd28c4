// Finds the integer operations that are *watched*: their step is wrapped in one that looks at the
// inputs first (ops/watched.c). A division is watched unless its divisor is a constant other than
// 0. A product is watched only if its result may be widened, so that hashes cost nothing. That is
// found by going backwards from each widening, and marking the registers that feed it. Registers
// have no places yet, so an operand's `offset` is still its register's number.
#include "sim/linker.h"

#include "sim/fault.h"
#include "sim/overflow.h"

#include <stdlib.h>

// Marks the inputs of an operation that it widens, or passes on to a register that is marked.
// Returns true if any was not marked before.
static bool mark_inputs(const SimKernel *linked, const SimOp *op, bool *is_widened) {
    int count = sim_widened_inputs(op);
    if (op->out_count && is_widened[op->out[0].offset] && sim_passes_overflow_on(linked, op))
        count = op->in_count;

    bool has_marked = false;
    for (int i = 0; i < count; i++) {
        if (!sim_is_register(op->in[i]) || is_widened[op->in[i].offset])
            continue;
        is_widened[op->in[i].offset] = true;
        has_marked = true;
    }
    return has_marked;
}

// Returns a flag for each register, which the caller frees.
static bool *find_widened_registers(const Linker *linker) {
    const SimKernel *linked = linker->linked;
    bool *is_widened = memory_alloc((size_t)linker->register_count, sizeof *is_widened);
    bool has_marked = true;
    while (has_marked) {
        has_marked = false;
        for (int pc = linked->ops.count - 1; pc >= 0; pc--)
            has_marked |= mark_inputs(linked, &linked->ops.items[pc], is_widened);
    }
    return is_widened;
}

// Returns an instruction's second input, which is its divisor or its second factor.
static const PtxOperand *second_input(const SimOp *op) {
    return &op->source->operands[2];
}

static bool may_divide_by_zero(const SimOp *op) {
    bool divides = op->source->opcode == PTX_DIV || op->source->opcode == PTX_REM;
    if (!divides || ptx_type_is_float(op->source->type))
        return false;
    return second_input(op)->kind != PTX_OPERAND_INTEGER || second_input(op)->value == 0;
}

static bool is_hashing(const SimOp *op) {
    return op->source->opcode != PTX_SHL && second_input(op)->kind == PTX_OPERAND_INTEGER &&
           sim_is_hash_factor((uint32_t)second_input(op)->value);
}

// What a register is given, as far as that shows that a product of it is unsigned.
typedef enum { GIVEN_OTHER, GIVEN_SPECIAL, GIVEN_UNSIGNED_QUOTIENT } Given;

// The optimiser divides by a constant with a wide product, whose upper bits it then takes.
static Given what_is_given(const SimOp *op, const Given *given) {
    const PtxInstruction *source = op->source;
    if (source->opcode == PTX_MOV && op->in_count == 1 &&
        source->operands[1].kind == PTX_OPERAND_SPECIAL)
        return GIVEN_SPECIAL;

    bool takes_upper_bits = source->opcode == PTX_SHR || source->modifiers & PTX_MOD(HI);
    bool narrows_quotient = source->opcode == PTX_CVT && sim_is_register(op->in[0]) &&
                            given[op->in[0].offset] == GIVEN_UNSIGNED_QUOTIENT;
    bool is_unsigned = source->type == PTX_U32 || source->type == PTX_U64;
    return is_unsigned && (takes_upper_bits || narrows_quotient) ? GIVEN_UNSIGNED_QUOTIENT
                                                                 : GIVEN_OTHER;
}

// Returns what each register is given, in an array that the caller frees.
static Given *survey_registers(const Linker *linker) {
    Given *given = memory_alloc((size_t)linker->register_count, sizeof *given);
    for (int pc = 0; pc < linker->linked->ops.count; pc++) {
        const SimOp *op = &linker->linked->ops.items[pc];
        if (op->out_count)
            given[op->out[0].offset] = what_is_given(op, given);
    }
    return given;
}

// Nearly every kernel multiplies blockIdx by the size of a block. That is unsigned, and could
// overflow only in a grid of billions of threads.
static bool scales_block_index(const SimOp *op, const Given *given) {
    enum { LARGEST_SHIFT = 10 }; // It multiplies by SIM_MOST_BLOCK_THREADS.
    if (!sim_is_register(op->in[0]) || given[op->in[0].offset] != GIVEN_SPECIAL)
        return false;
    if (sim_is_register(op->in[1]))
        return given[op->in[1].offset] == GIVEN_SPECIAL;

    uint64_t most = op->source->opcode == PTX_SHL ? LARGEST_SHIFT : SIM_MOST_BLOCK_THREADS;
    return second_input(op)->value <= most;
}

// The optimiser makes `hash % 100` into `hash - hash / 100 * 100`.
static bool is_part_of_remainder(const SimOp *op, const Given *given) {
    return op->source->opcode != PTX_SHL && sim_is_register(op->in[0]) &&
           given[op->in[0].offset] == GIVEN_UNSIGNED_QUOTIENT && !sim_is_register(op->in[1]);
}

static void wrap_step(SimOp *op, SimStep wrapper) {
    op->plain = op->step;
    op->step = wrapper;
}

void sim_find_watches(Linker *linker) {
    SimKernel *linked = linker->linked;
    bool *is_widened = find_widened_registers(linker);
    Given *given = survey_registers(linker);
    for (int pc = 0; pc < linked->ops.count; pc++) {
        SimOp *op = &linked->ops.items[pc];
        if (op->control != SIM_PLAIN || op->is_glue || op->source->is_in_library)
            continue;

        if (may_divide_by_zero(op))
            wrap_step(op, linker->signatures->watch_division);
        else if (sim_is_product(linked, op) && is_widened[op->out[0].offset] && !is_hashing(op) &&
                 !scales_block_index(op, given) && !is_part_of_remainder(op, given))
            wrap_step(op, linker->signatures->watch_product);
    }
    free(is_widened);
    free(given);
}
