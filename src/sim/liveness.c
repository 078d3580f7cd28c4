// Finds the registers that are live at a function's entry: some path reads them before it writes
// them. Those are the source's variables that may have no value.
//
// Walking all paths for each register would be slow, and is seldom needed. nvcc writes most
// registers just once, before all their reads. Only a variable whose value differs by path is given
// it by `mov`, or is never written at all. So only those are searched for. Registers have no places
// yet, so an operand's `offset` is still its register's number.
#include "sim/linker.h"

#include <stdlib.h>

// What a pass through the function has seen of one register so far.
typedef struct {
    uint32_t written_in; // the last basic block that wrote it, counting from 1
    bool is_computed;    // something other than a `mov` has written it
    bool is_searched;
} RegisterHistory;

// Operations are numbered here from the function's first.
typedef struct {
    const SimOp *ops;
    uint32_t first, count; // `first` is the index of `ops` in the kernel
    uint32_t *seen;        // by operation: the number of the last register whose search came there
    uint32_t *stack;       // the starts of paths that are still to be walked

    uint32_t first_register, register_count; // the function's own
    RegisterHistory *registers;
    uint32_t basic_block; // the one that the pass has come to
} LivenessSearch;

static bool is_register(SimSlot slot, uint32_t number) {
    return sim_is_register(slot) && slot.offset == number;
}

static bool reads(const SimOp *op, uint32_t number) {
    for (int i = 0; i < op->in_count; i++)
        if (is_register(op->in[i], number))
            return true;
    return is_register(op->guard, number);
}

// Says whether a path need not be followed past an operation, because that surely writes the
// register or surely goes elsewhere.
static bool ends_path(const SimOp *op, uint32_t number) {
    if (sim_is_register(op->guard))
        return false;
    for (int i = 0; i < op->out_count; i++)
        if (is_register(op->out[i], number))
            return true;
    return op->control == SIM_JUMP || op->control == SIM_RETURN || op->control == SIM_EXIT ||
           op->control == SIM_TRAP || op->control == SIM_UNSUPPORTED;
}

// Walks every path from the entry, and says whether any reads a register before writing it.
static bool is_live_at_entry(const LivenessSearch *search, uint32_t number) {
    int depth = 0;
    search->stack[depth++] = 0;
    while (depth > 0) {
        uint32_t start = search->stack[--depth];
        for (uint32_t at = start; at < search->count && search->seen[at] != number; at++) {
            const SimOp *op = &search->ops[at];
            search->seen[at] = number;
            if (reads(op, number))
                return true;
            if (op->control == SIM_JUMP)
                search->stack[depth++] = op->target - search->first;
            if (ends_path(op, number))
                break;
        }
    }
    return false;
}

// Returns the history of the register in a slot, or NULL unless that is one of the function's own.
static RegisterHistory *history_of(const LivenessSearch *search, SimSlot slot) {
    uint32_t own = slot.offset - search->first_register;
    return sim_is_register(slot) && own < search->register_count ? &search->registers[own] : NULL;
}

// Adds the register that a slot reads to the kernel's unset ones, if it may have no value.
static void note_read(LivenessSearch *search, SimSlot slot, SimKernel *linked) {
    RegisterHistory *history = history_of(search, slot);
    if (!history || history->is_searched)
        return;
    if (history->is_computed || history->written_in == search->basic_block)
        return;

    history->is_searched = true;
    if (is_live_at_entry(search, slot.offset))
        *ARRAY_PUSH(&linked->unset_registers) =
            (SimUnsetRegister){.function = search->ops->function, .slot = slot};
}

// Notes an operation's results as written. A guarded operation may not write them.
static void note_writes(LivenessSearch *search, const SimOp *op) {
    if (sim_is_register(op->guard))
        return;
    for (int i = 0; i < op->out_count; i++) {
        RegisterHistory *history = history_of(search, op->out[i]);
        if (!history)
            continue;
        history->written_in = search->basic_block;
        history->is_computed |= op->source->opcode != PTX_MOV;
    }
}

// Does the search for the function that was laid out last, whose operations start at `first`.
void sim_find_unset_registers(Linker *linker, uint32_t first) {
    SimKernel *linked = linker->linked;
    uint32_t count = (uint32_t)linked->ops.count - first;
    if (!count)
        return;

    const SimOp *ops = &linked->ops.items[first];
    uint32_t register_count = (uint32_t)sim_function(linker, ops->function)->registers.count;
    LivenessSearch search = {
        .ops = ops,
        .first = first,
        .count = count,
        .seen = memory_alloc(count, sizeof(uint32_t)),
        .stack = memory_alloc(count + 1, sizeof(uint32_t)),
        .first_register = (uint32_t)linked->first_registers[ops->function],
        .register_count = register_count,
        .registers = memory_alloc(register_count, sizeof(RegisterHistory)),
        .basic_block = 1,
    };

    for (uint32_t at = 0; at < count; at++) {
        const SimOp *op = &ops[at];
        note_read(&search, op->guard, linked);
        for (int i = 0; i < op->in_count; i++)
            note_read(&search, op->in[i], linked);
        note_writes(&search, op);
        if (op->control != SIM_PLAIN)
            search.basic_block++;
    }

    free(search.seen);
    free(search.stack);
    free(search.registers);
}
