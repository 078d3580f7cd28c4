// Finds the *invariant* operations, whose results depend only on the thread and on the launch's
// arguments. Loading a parameter is one, and so is working out an address in shared memory from
// threadIdx. They are run once when a SimBlock is opened, and skipped in every block after that.
//
// So such an operation must be the only one to write its results, and must have no other effect.
// Registers have no places yet, so an operand's `offset` is still its register's number.
#include "sim/linker.h"

#include <stdlib.h>

typedef struct {
    int writes; // the number of operations that write it
    bool is_invariant;
    bool is_shuffled; // other lanes could then see its value in a lane that never wrote it
} RegisterFacts;

static bool is_plain_arithmetic(PtxOpcode opcode) {
    static const PtxOpcode opcodes[] = {PTX_MOV,  PTX_CVTA, PTX_CVT, PTX_ADD, PTX_SUB, PTX_MUL,
                                        PTX_MAD,  PTX_DIV,  PTX_REM, PTX_NEG, PTX_MIN, PTX_MAX,
                                        PTX_SHL,  PTX_SHR,  PTX_AND, PTX_OR,  PTX_XOR, PTX_NOT,
                                        PTX_SETP, PTX_SELP, PTX_BFE};
    for (int i = 0; i < COUNT_OF(opcodes); i++)
        if (opcode == opcodes[i])
            return true;
    return false;
}

// Says whether an operation always runs for all its lanes, and computes its results from nothing
// but its inputs and the kernel's parameters.
static bool is_pure(const Linker *linker, const SimOp *op) {
    if (op->control != SIM_PLAIN || op->is_glue || sim_has_guard(op->source))
        return false;

    bool sets_carry = op->source->modifiers & PTX_MOD(CC);
    bool is_in_recursion = linker->linked->frames[op->function].most_depth > 0;
    if (sets_carry || is_in_recursion || op->step == linker->signatures->read_special)
        return false;
    // The observer must be told of a zero divisor, in the lanes that really come to the division.
    if (op->step == linker->signatures->watch_division)
        return false;
    return is_plain_arithmetic(op->source->opcode) ||
           op->step == linker->signatures->load_kernel_param;
}

// Says whether all of an operation's inputs are invariant, and all its results could be.
static bool has_invariant_operands(const RegisterFacts *registers, const SimOp *op) {
    for (int i = 0; i < op->in_count; i++)
        if (sim_is_register(op->in[i]) && !registers[op->in[i].offset].is_invariant)
            return false;

    for (int i = 0; i < op->out_count; i++) {
        const RegisterFacts *result = &registers[op->out[i].offset];
        if (op->out[i].offset < FIRST_REGISTER || result->writes != 1 || result->is_shuffled)
            return false;
    }
    return true;
}

// Returns the facts of each register, which the caller frees. At first the only invariant registers
// are the special ones other than blockIdx.
static RegisterFacts *survey_registers(const Linker *linker) {
    RegisterFacts *registers = memory_alloc((size_t)linker->register_count, sizeof *registers);
    for (int i = 0; i < PTX_KEPT_SPECIALS; i++)
        registers[i].is_invariant = i < PTX_CTAID_X || i > PTX_CTAID_Z;

    for (int pc = 0; pc < linker->linked->ops.count; pc++) {
        const SimOp *op = &linker->linked->ops.items[pc];
        for (int i = 0; i < op->out_count; i++)
            registers[op->out[i].offset].writes++;
        if (op->source->opcode == PTX_SHFL && op->in_count && sim_is_register(op->in[0]))
            registers[op->in[0].offset].is_shuffled = true;
    }
    return registers;
}

static void mark_invariants(const Linker *linker) {
    RegisterFacts *registers = survey_registers(linker);
    for (int pc = 0; pc < linker->linked->ops.count; pc++) {
        SimOp *op = &linker->linked->ops.items[pc];
        op->is_invariant = is_pure(linker, op) && has_invariant_operands(registers, op);
        for (int i = 0; i < op->out_count; i++)
            registers[op->out[i].offset].is_invariant = op->is_invariant;
    }
    free(registers);
}

// Points each operation to the next that is not invariant.
static void chain_operations(SimKernel *linked) {
    const SimOp *next = linked->ops.items + linked->ops.count;
    for (int pc = linked->ops.count - 1; pc >= 0; pc--) {
        SimOp *op = &linked->ops.items[pc];
        op->next = next;
        if (!op->is_invariant)
            next = op;
    }
}

// The -G form is left alone, since its registers are shown as variables while they get values.
void sim_find_invariants(Linker *linker) {
    if (!linker->module->ptx->is_debug)
        mark_invariants(linker);
    chain_operations(linker->linked);
}
