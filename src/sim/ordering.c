// Finds whether a kernel's blocks must seem to run in order, and which pointers it reads and writes
// through. The search ignores the flow of control: a register may hold whatever any operation puts
// in it.
#include "sim/linker.h"

#include <stdlib.h>

// A set of roots has a bit for each of the kernel's, and then these two.
enum { MOST_ROOTS = 62 };
#define BLOCK_MEMORY ((uint64_t)1 << MOST_ROOTS)
#define ANY_MEMORY ((uint64_t)2 << MOST_ROOTS)

typedef struct {
    uint64_t roots;
    bool is_read;
} Register;

static uint64_t root_bit(SimKernel *linked, bool is_param, uint64_t value) {
    int i = 0;
    while (i < linked->roots.count &&
           (linked->roots.items[i].is_param != is_param || linked->roots.items[i].value != value))
        i++;
    if (i == MOST_ROOTS)
        return ANY_MEMORY;
    if (i == linked->roots.count)
        *ARRAY_PUSH(&linked->roots) = (SimPointerRoot){.is_param = is_param, .value = value};
    return (uint64_t)1 << i;
}

static uint64_t roots_in(const Linker *linker, const Register *registers, SimSlot slot) {
    if (slot.bank == SIM_BANK_REGISTERS)
        return registers[slot.offset].roots;
    const SimModule *module = linker->module;
    uint64_t value = 0;
    for (int i = 0; i < linker->constants.count && slot.bytes == 8; i++)
        value = linker->constants.items[i].slot.offset == slot.offset
                    ? linker->constants.items[i].value
                    : value;
    for (int i = 0; value > UINT32_MAX && i < module->ptx->variables.count; i++)
        if (module->addresses[i] &&
            value - module->addresses[i] <= module->ptx->variables.items[i].size)
            return root_bit(linker->linked, false, module->addresses[i]);
    return 0;
}

static uint64_t roots_of_result(const Linker *linker, const Register *registers, const SimOp *op,
                                int index) {
    const PtxInstruction *source = op->source;
    if (op->out[index].bytes != 8 || ptx_type_bytes(source->type) != 8 || source->opcode == PTX_CVT)
        return 0;
    if (op->step == linker->signatures->load_kernel_param)
        return root_bit(linker->linked, true, op->displacement + 8 * (uint64_t)index);
    if (op->access || source->opcode == PTX_LD || (source->opcode == PTX_MOV && op->in_count > 1))
        return ANY_MEMORY;
    if (source->opcode == PTX_CVTA && source->modifiers & (PTX_MOD(SHARED) | PTX_MOD(LOCAL)))
        return BLOCK_MEMORY;
    uint64_t roots = 0;
    for (int i = 0; i < op->in_count; i++)
        roots |= roots_in(linker, registers, op->in[i]);
    return roots;
}

static void spread_roots(const Linker *linker, Register *registers) {
    const SimKernel *linked = linker->linked;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (const SimOp *op = linked->ops.items; op < linked->ops.items + linked->ops.count; op++)
            for (int i = 0; i < op->out_count; i++) {
                uint64_t roots = roots_of_result(linker, registers, op, i);
                has_grown |= roots & ~registers[op->out[i].offset].roots;
                registers[op->out[i].offset].roots |= roots;
            }
    }
}

static bool may_be_global(const SimOp *op) {
    return op->access && (op->space == PTX_SPACE_GLOBAL || op->space == PTX_SPACE_GENERIC);
}

// Notes the roots that an access may use. Returns whether a block that is ahead of its turn could
// make that access.
static bool note_access(const Linker *linker, const Register *registers, const SimOp *op) {
    PtxOpcode opcode = op->source->opcode;
    if (opcode == PTX_TEX) // a launch may not write what it reads through a texture
        return true;
    uint64_t roots = roots_in(linker, registers, op->in[0]);
    for (int i = 0; i < linker->linked->roots.count; i++) {
        SimPointerRoot *root = &linker->linked->roots.items[i];
        *(op->access == SIM_LOAD ? &root->is_read : &root->is_written) |= roots >> i & 1;
    }
    bool is_plain = !(op->source->modifiers & PTX_MOD(VOLATILE)) &&
                    (opcode == PTX_LD || opcode == PTX_LDU || opcode == PTX_ST);
    return roots == BLOCK_MEMORY ||
           (roots && !(roots & ANY_MEMORY) && (is_plain || op->is_reduction));
}

void sim_find_ordering(Linker *linker) {
    SimKernel *linked = linker->linked;
    SimOp *ops = linked->ops.items;
    SimOp *end = ops + linked->ops.count;
    Register *registers = memory_alloc((size_t)linker->register_count, sizeof *registers);
    for (const SimOp *op = ops; op < end; op++)
        for (int i = 0; i < op->in_count; i++)
            if (op->in[i].bank == SIM_BANK_REGISTERS)
                registers[op->in[i].offset].is_read = true;
    linked->is_ordered = linked->prints;
    for (SimOp *op = ops; op < end; op++) {
        op->is_reduction = op->access == SIM_ATOMIC &&
                           !(op->source->modifiers & (PTX_MOD(CAS) | PTX_MOD(EXCH))) &&
                           (!op->out_count || !registers[op->out[0].offset].is_read);
        linked->is_ordered |= may_be_global(op) && (op->access == SIM_ATOMIC ||
                                                    op->source->modifiers & PTX_MOD(VOLATILE));
    }
    linked->can_defer_writes = linked->is_ordered && !linker->module->ptx->is_debug;
    if (linked->can_defer_writes)
        spread_roots(linker, registers);
    for (const SimOp *op = ops; op < end && linked->can_defer_writes; op++)
        linked->can_defer_writes = !may_be_global(op) || note_access(linker, registers, op);
    free(registers);
}
