// Finds the operations whose results depend only on the thread and on the launch's arguments, such
// as loading a parameter or working out an address in shared memory from threadIdx.
#include "sim/linker.h"

#include <stdlib.h>

typedef struct {
    int writes;
    bool is_invariant;
    bool is_offered; // to other lanes, which could then see it in a lane that never wrote it
} Register;

static bool is_pure(const Linker *linker, const SimOp *op) {
    if (op->control != SIM_PLAIN || op->is_glue || op->guard.bank != SIM_BANK_CONSTANTS ||
        op->source->guard.kind != PTX_OPERAND_SINK || op->source->modifiers & PTX_MOD(CC) ||
        op->step == linker->signatures->read_special ||
        linker->linked->frames[op->function].most_depth)
        return false;
    static const PtxOpcode pure[] = {PTX_MOV,  PTX_CVTA, PTX_CVT, PTX_ADD, PTX_SUB, PTX_MUL,
                                     PTX_MAD,  PTX_DIV,  PTX_REM, PTX_NEG, PTX_MIN, PTX_MAX,
                                     PTX_SHL,  PTX_SHR,  PTX_AND, PTX_OR,  PTX_XOR, PTX_NOT,
                                     PTX_SETP, PTX_SELP, PTX_BFE};
    for (int i = 0; i < COUNT_OF(pure); i++)
        if (op->source->opcode == pure[i])
            return true;
    return op->step == linker->signatures->load_kernel_param;
}

static bool has_invariant_operands(const Register *registers, const SimOp *op) {
    for (int i = 0; i < op->in_count; i++)
        if (op->in[i].bank == SIM_BANK_REGISTERS && !registers[op->in[i].offset].is_invariant)
            return false;
    for (int i = 0; i < op->out_count; i++)
        if (op->out[i].offset < FIRST_REGISTER || registers[op->out[i].offset].writes != 1 ||
            registers[op->out[i].offset].is_offered)
            return false;
    return true;
}

// The -G form is left alone, since its registers are shown as variables while they get values.
void sim_find_invariants(Linker *linker) {
    SimOp *ops = linker->linked->ops.items;
    SimOp *end = ops + linker->linked->ops.count;
    Register *registers = memory_alloc((size_t)linker->register_count, sizeof *registers);
    for (int i = 0; i < PTX_KEPT_SPECIALS; i++)
        registers[i].is_invariant = i < PTX_CTAID_X || i > PTX_CTAID_Z;
    for (const SimOp *op = ops; op < end; op++) {
        for (int i = 0; i < op->out_count; i++)
            registers[op->out[i].offset].writes++;
        if (op->source->opcode == PTX_SHFL && op->in_count && op->in[0].bank == SIM_BANK_REGISTERS)
            registers[op->in[0].offset].is_offered = true;
    }
    for (SimOp *op = ops; op < end && !linker->module->ptx->is_debug; op++) {
        op->is_invariant = is_pure(linker, op) && has_invariant_operands(registers, op);
        for (int i = 0; i < op->out_count; i++)
            registers[op->out[i].offset].is_invariant = op->is_invariant;
    }
    for (SimOp *op = end; op-- > ops;)
        op->next = op + 1 < end && op[1].is_invariant ? op[1].next : op + 1;
    free(registers);
}
