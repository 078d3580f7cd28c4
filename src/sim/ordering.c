// Finds whether a kernel's blocks must seem to run in order, which they must if they print or have
// atomic or volatile accesses to global memory. If so, it also finds whether they could log their
// writes and so still share the cores.
//
// That needs the *root* of every pointer: the parameter or variable that it was computed from. The
// search ignores the flow of control, so a register may hold whatever any operation puts in it.
// Registers have no places yet, so an operand's `offset` is still its register's number.
#include "sim/linker.h"

#include <stdlib.h>

// A set of roots has a bit for each of the kernel's. Of the last two bits, one is for a pointer to
// shared or local memory, and one for a pointer whose root is not known.
typedef uint64_t RootSet;
enum { MOST_ROOTS = 62 };
#define BLOCK_MEMORY ((RootSet)1 << MOST_ROOTS)
#define ANY_MEMORY ((RootSet)2 << MOST_ROOTS)

// Returns the set that has just one root, which is added to the kernel's if it is new.
static RootSet one_root(SimKernel *linked, bool is_param, uint64_t value) {
    for (int i = 0; i < linked->roots.count; i++)
        if (linked->roots.items[i].is_param == is_param && linked->roots.items[i].value == value)
            return (RootSet)1 << i;

    if (linked->roots.count == MOST_ROOTS)
        return ANY_MEMORY;
    *ARRAY_PUSH(&linked->roots) = (SimPointerRoot){.is_param = is_param, .value = value};
    return (RootSet)1 << (linked->roots.count - 1);
}

static uint64_t constant_in(const Linker *linker, SimSlot slot) {
    for (int i = 0; i < linker->constants.count; i++)
        if (linker->constants.items[i].slot.offset == slot.offset)
            return linker->constants.items[i].value;
    return 0;
}

// Returns the roots of an operand. A constant has one if it points into a variable of the module.
static RootSet roots_in(const Linker *linker, const RootSet *registers, SimSlot slot) {
    if (sim_is_register(slot))
        return registers[slot.offset];
    uint64_t value = slot.bytes == 8 ? constant_in(linker, slot) : 0;
    if (value <= UINT32_MAX)
        return 0;

    for (int i = 0; i < linker->module->ptx->variables.count; i++) {
        uint64_t address = linker->module->addresses[i];
        if (address && value - address <= sim_variable(linker, i)->size)
            return one_root(linker->linked, false, address);
    }
    return 0;
}

// Returns the roots of one of an operation's results.
static RootSet roots_of_result(const Linker *linker, const RootSet *registers, const SimOp *op,
                               int index) {
    const PtxInstruction *source = op->source;
    bool is_wide = op->out[index].bytes == 8 && ptx_type_bytes(source->type) == 8;
    if (!is_wide || source->opcode == PTX_CVT)
        return 0;
    if (op->step == linker->signatures->load_kernel_param)
        return one_root(linker->linked, true, op->displacement + 8 * (uint64_t)index);

    bool is_loaded = op->access || source->opcode == PTX_LD;
    bool is_packed = source->opcode == PTX_MOV && op->in_count > 1;
    if (is_loaded || is_packed)
        return ANY_MEMORY;
    if (source->opcode == PTX_CVTA && source->modifiers & (PTX_MOD(SHARED) | PTX_MOD(LOCAL)))
        return BLOCK_MEMORY;

    RootSet roots = 0;
    for (int i = 0; i < op->in_count; i++)
        roots |= roots_in(linker, registers, op->in[i]);
    return roots;
}

// Returns the roots of each register, in an array that the caller frees.
static RootSet *find_roots(const Linker *linker) {
    RootSet *registers = memory_alloc((size_t)linker->register_count, sizeof *registers);
    bool has_grown = true;
    while (has_grown) {
        has_grown = false;
        for (int pc = 0; pc < linker->linked->ops.count; pc++) {
            const SimOp *op = &linker->linked->ops.items[pc];
            for (int i = 0; i < op->out_count; i++) {
                RootSet roots = roots_of_result(linker, registers, op, i);
                has_grown |= (roots & ~registers[op->out[i].offset]) != 0;
                registers[op->out[i].offset] |= roots;
            }
        }
    }
    return registers;
}

static bool may_be_global(const SimOp *op) {
    return op->access && (op->space == PTX_SPACE_GLOBAL || op->space == PTX_SPACE_GENERIC);
}

// Marks the roots that an access may use as read or as written.
static void mark_roots(SimKernel *linked, const SimOp *op, RootSet roots) {
    for (int i = 0; i < linked->roots.count; i++) {
        if (!(roots >> i & 1))
            continue;
        if (op->access == SIM_LOAD)
            linked->roots.items[i].is_read = true;
        else
            linked->roots.items[i].is_written = true;
    }
}

// Says whether a block that is ahead of its turn, since earlier blocks have not ended, could make
// an access whose address has these roots.
static bool can_run_ahead(const SimOp *op, RootSet roots) {
    if (roots == BLOCK_MEMORY)
        return true;
    if (!roots || roots & ANY_MEMORY)
        return false;

    PtxOpcode opcode = op->source->opcode;
    bool is_plain = (opcode == PTX_LD || opcode == PTX_LDU || opcode == PTX_ST) &&
                    !(op->source->modifiers & PTX_MOD(VOLATILE));
    return is_plain || op->is_reduction;
}

// Says whether every access to global memory could be made ahead of its turn, and marks the roots
// that they use. A texture fetch always could, since a launch may not write what it reads that way.
static bool can_all_run_ahead(const Linker *linker) {
    SimKernel *linked = linker->linked;
    RootSet *registers = find_roots(linker);
    bool can_all = true;
    for (int pc = 0; pc < linked->ops.count && can_all; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        if (!may_be_global(op) || op->source->opcode == PTX_TEX)
            continue;
        RootSet roots = roots_in(linker, registers, op->in[0]);
        mark_roots(linked, op, roots);
        can_all = can_run_ahead(op, roots);
    }
    free(registers);
    return can_all;
}

// Marks the *reductions*, the atomics whose result nothing reads. A compare-and-swap or an exchange
// is never one.
static void find_reductions(const Linker *linker) {
    SimKernel *linked = linker->linked;
    bool *is_read = memory_alloc((size_t)linker->register_count, sizeof *is_read);
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        for (int i = 0; i < op->in_count; i++)
            if (sim_is_register(op->in[i]))
                is_read[op->in[i].offset] = true;
    }

    for (int pc = 0; pc < linked->ops.count; pc++) {
        SimOp *op = &linked->ops.items[pc];
        if (op->access == SIM_ATOMIC && !(op->source->modifiers & (PTX_MOD(CAS) | PTX_MOD(EXCH))))
            op->is_reduction = !op->out_count || !is_read[op->out[0].offset];
    }
    free(is_read);
}

static bool blocks_may_communicate(const SimKernel *linked) {
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        if (may_be_global(op) &&
            (op->access == SIM_ATOMIC || op->source->modifiers & PTX_MOD(VOLATILE)))
            return true;
    }
    return false;
}

void sim_find_ordering(Linker *linker) {
    SimKernel *linked = linker->linked;
    find_reductions(linker);
    linked->is_ordered = linked->prints || blocks_may_communicate(linked);
    if (linked->is_ordered && !linked->module->is_debug)
        linked->can_defer_writes = can_all_run_ahead(linker);
}
