// The -G form reaches each local variable at an offset from the register %SP.
#pragma once

#include "sim/ptx/module.h"

#include <string.h>

// Says whether an instruction is `add %rd, %SP, offset`.
static inline bool ptx_adds_to_stack_pointer(const PtxFunction *function,
                                             const PtxInstruction *instruction) {
    const PtxOperand *operands = instruction->operands;
    if (instruction->opcode != PTX_ADD || instruction->operand_count != 3)
        return false;
    return operands[1].kind == PTX_OPERAND_REGISTER && operands[2].kind == PTX_OPERAND_INTEGER &&
           strcmp(function->registers.items[operands[1].index].name, "%SP") == 0;
}
