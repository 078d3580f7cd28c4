// Chooses an instruction's *step*, the C function that carries it out for a warp. A *signature* is
// a row in a table, which gives the step for one form of an instruction. The first whose opcode,
// types, modifiers and operands all fit is taken, so a table has its quick special cases first.
//
// Two kinds of instruction have no signature of their own. Some moves must compute their value,
// and a float instruction with .ftz, .sat or the like borrows the plain instruction's signature.
#include "sim/linker.h"

#include "sim/rounding.h"

// Says whether a type is in a signature's set. The empty set stands for having no type.
static bool has_type(uint32_t types, PtxType type) {
    return type == PTX_NO_TYPE ? types == 0 : types >> type & 1;
}

static bool fits(const SimSignature *signature, const PtxInstruction *instruction,
                 PtxModifiers modifiers) {
    return signature->opcode == instruction->opcode &&
           has_type(signature->types, instruction->type) &&
           has_type(signature->source_types, instruction->source_type) &&
           (modifiers & ~signature->optional) == signature->required;
}

// Binds an operation by one signature. That gives it its step and its operands. If those don't fit,
// the operation stays as it was.
static bool try_signature(Linker *linker, SimOp *op, const SimSignature *signature) {
    SimOp bound = *op;
    bound.step = signature->step;
    bound.control = signature->control;
    if (!sim_bind_operands(linker, &bound, signature->shape))
        return false;
    *op = bound;
    return true;
}

// Binds an operation by the first signature that would fit if its instruction had these modifiers.
static bool bind_signature(Linker *linker, SimOp *op, PtxModifiers modifiers) {
    for (int table = 0; table < COUNT_OF(linker->signatures->tables); table++) {
        const SimSignature *rows = linker->signatures->tables[table];
        for (int i = 0; rows[i].shape; i++)
            if (fits(&rows[i], op->source, modifiers) && try_signature(linker, op, &rows[i]))
                return true;
    }
    return false;
}

// Binds an instruction that has .ftz, .sat, .relu or a directed rounding. It uses the signature
// that rounds to nearest, and wraps that signature's step in sim_step_adjusted.
static bool bind_adjusted(Linker *linker, SimOp *op) {
    const PtxInstruction *source = op->source;
    if (!ptx_type_is_float(source->type) && !ptx_type_is_float(source->source_type))
        return false;

    PtxModifiers adjustments = SIM_DIRECTED_ROUNDINGS | PTX_MOD(FTZ) | PTX_MOD(SAT) | PTX_MOD(RELU);
    PtxModifiers plain = source->modifiers & ~adjustments;
    if (source->modifiers & SIM_DIRECTED_ROUNDINGS)
        plain |= PTX_MOD(RN);
    if (!bind_signature(linker, op, plain))
        return false;

    op->plain = op->step;
    op->step = sim_step_adjusted;

    // The wrapper can serve only a few inputs and a result, with no memory access or control flow.
    bool is_arithmetic = op->control == SIM_PLAIN && !op->access && op->out_count;
    return is_arithmetic && op->in_count <= SIM_MOST_ADJUSTED;
}

// Says whether an operand is a special register that warps don't store, such as the clock.
static bool is_computed_special(const PtxOperand *operand) {
    return operand->kind == PTX_OPERAND_SPECIAL && operand->index >= PTX_KEPT_SPECIALS &&
           operand->index < PTX_ENVREG1;
}

// If an instruction only puts a value into a register, but must compute that value, this gives the
// operation its step and inputs and returns true. The value is a special register that is not
// stored, or the address of a local array or of a recursive function's variable.
static bool choose_computed_move(Linker *linker, SimOp *op) {
    uint64_t array = sim_local_array_address(linker, op);
    if (array) {
        op->step = linker->signatures->find_local;
        op->displacement = array;
        return true;
    }
    if (op->source->opcode != PTX_MOV || op->source->operand_count != 2)
        return false;

    const PtxOperand *from = &op->source->operands[1];
    if (is_computed_special(from)) {
        op->step = linker->signatures->read_special;
        op->target = (uint32_t)from->index;
        linker->linked->reads_clock |= from->index <= PTX_GLOBALTIMER_LO; // the clocks come first
        return true;
    }
    if (from->kind == PTX_OPERAND_VARIABLE && linker->copies[from->index]) {
        op->step = linker->signatures->find_local;
        op->displacement = sim_address_of_variable(linker, from->index) + from->value;
        op->width = sim_variable_size(linker, from->index) / (uint32_t)linker->copies[from->index];
        op->in[op->in_count++] = sim_added_register(linker, op->function, DEPTH_REGISTER);
        return true;
    }
    return false;
}

bool sim_bind(Linker *linker, SimOp *op) {
    const PtxInstruction *source = op->source;
    bool is_of_number = source->type > PTX_PRED; // it has a type, and not that of a predicate
    if (choose_computed_move(linker, op))
        return is_of_number &&
               sim_bind_result(linker, op, &source->operands[0], ptx_type_bytes(source->type));
    return bind_signature(linker, op, source->modifiers) || bind_adjusted(linker, op);
}
