// Finds the registers that are live at a function's entry: some path reads them before it writes
// them. Those are the source's variables that may have no value.
#include "sim/linker.h"

#include <stdlib.h>

typedef struct {
    const SimOp *ops;
    uint32_t first, count;
    uint32_t *seen; // by operation: the number of the last register whose search came there
    uint32_t *stack;
} Search;

static bool is_register(SimSlot slot, uint32_t number) {
    return slot.bank == SIM_BANK_REGISTERS && slot.offset == number;
}

static bool reads(const SimOp *op, uint32_t number) {
    bool does = is_register(op->guard, number);
    for (int i = 0; i < op->in_count; i++)
        does |= is_register(op->in[i], number);
    return does;
}

static bool overwrites(const SimOp *op, uint32_t number) {
    bool does = false;
    for (int i = 0; i < op->out_count; i++)
        does |= is_register(op->out[i], number);
    return does && op->guard.bank != SIM_BANK_REGISTERS;
}

// Walks every path from the entry, and stops each at a write.
static bool is_live_at_entry(const Search *search, uint32_t number) {
    int depth = 0;
    for (search->stack[depth++] = 0; depth > 0;)
        for (uint32_t at = search->stack[--depth]; at < search->count && search->seen[at] != number;
             at++) {
            const SimOp *op = &search->ops[at];
            search->seen[at] = number;
            if (reads(op, number))
                return true;
            if (op->control == SIM_JUMP)
                search->stack[depth++] = op->target - search->first;
            bool leaves = op->control == SIM_JUMP || op->control == SIM_RETURN ||
                          op->control == SIM_EXIT || op->control >= SIM_TRAP;
            if (overwrites(op, number) || (leaves && op->guard.bank != SIM_BANK_REGISTERS))
                break;
        }
    return false;
}

// nvcc writes most registers just once, before all their reads. Only a variable whose value differs
// by path is given it by `mov`, or is never written at all. So only those need a search.
void sim_find_unset_registers(Linker *linker, uint32_t first) {
    SimKernel *linked = linker->linked;
    uint32_t count = (uint32_t)linked->ops.count - first;
    if (!count)
        return;
    const SimOp *ops = &linked->ops.items[first];
    uint32_t lowest = (uint32_t)linked->first_registers[ops->function];
    uint32_t registers = (uint32_t)linked->module->functions.items[ops->function].registers.count;
    uint32_t *written_in = memory_alloc(registers, sizeof *written_in);
    uint32_t basic_block = 1;
    bool *is_searched = memory_alloc(registers, sizeof *is_searched);
    bool *is_computed = memory_alloc(registers, sizeof *is_computed);
    Search search = {
        .ops = ops,
        .first = first,
        .count = count,
        .seen = memory_alloc(count, sizeof(uint32_t)),
        .stack = memory_alloc(count + 1, sizeof(uint32_t)),
    };
    for (const SimOp *op = ops; op < ops + count; basic_block += op++->control != SIM_PLAIN) {
        for (int i = -1; i < op->in_count; i++) {
            SimSlot slot = i < 0 ? op->guard : op->in[i];
            uint32_t own = slot.offset - lowest;
            if (slot.bank != SIM_BANK_REGISTERS || own >= registers || is_searched[own] ||
                written_in[own] == basic_block || is_computed[own])
                continue;
            is_searched[own] = true;
            if (is_live_at_entry(&search, slot.offset))
                *ARRAY_PUSH(&linked->unset_registers) =
                    (SimUnsetRegister){.function = ops->function, .slot = slot};
        }
        for (int i = 0; i < op->out_count && op->guard.bank != SIM_BANK_REGISTERS; i++)
            if (op->out[i].offset - lowest < registers) {
                written_in[op->out[i].offset - lowest] = basic_block;
                is_computed[op->out[i].offset - lowest] |= op->source->opcode != PTX_MOV;
            }
    }
    free(search.seen);
    free(search.stack);
    free(written_in);
    free(is_computed);
    free(is_searched);
}
