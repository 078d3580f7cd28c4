// Gives each register its place in a warp's register bank. PTX uses a fresh register for almost
// every result, which would crowd the CPU's cache. So registers that are live only within one basic
// block share a small scratch area.
#include "sim/linker.h"

#include <stdlib.h>

typedef struct {
    bool is_used, is_scratch, is_placed, is_invariant;
    int run, last_use;
    uint32_t size, offset;
} Register;

typedef struct {
    Register *registers;
    uint32_t used;
    ARRAY(Register) vacant;
} Bank;

static int slot_count(const SimOp *op) {
    return 1 + op->in_count + op->out_count;
}

// Numbers an operation's slots: first the guard, then the inputs, then the results.
static SimSlot *slot_of(SimOp *op, int index) {
    if (index == 0)
        return &op->guard;
    return index <= op->in_count ? &op->in[index - 1] : &op->out[index - 1 - op->in_count];
}

static Register *register_of(const Bank *bank, const SimSlot *slot) {
    return slot->bank == SIM_BANK_REGISTERS ? &bank->registers[slot->offset] : NULL;
}

static void scan(Bank *bank, SimKernel *linked) {
    int run = 0;
    for (int pc = 0; pc < linked->ops.count; pc++) {
        SimOp *op = &linked->ops.items[pc];
        for (int i = 0; i < slot_count(op); i++) {
            const SimSlot *slot = slot_of(op, i);
            Register *reg = register_of(bank, slot);
            if (!reg || reg->is_placed)
                continue;
            // The -G form has no scratch registers, since registers are shown as variables. Nor may
            // a collective use one: a shuffle may read a lane that never wrote, and that value must
            // not depend on what ran before.
            bool written_whole = i > op->in_count && op->source->guard.kind == PTX_OPERAND_SINK;
            if (!reg->is_used)
                *reg = (Register){.is_used = true,
                                  .is_scratch = written_whole && !linked->module->is_debug,
                                  .run = run};
            reg->is_invariant |= i > op->in_count && op->is_invariant;
            reg->is_scratch &=
                reg->run == run && op->control != SIM_COLLECTIVE && !reg->is_invariant;
            reg->last_use = pc;
            reg->size = sim_slot_size(*slot);
        }
        run += op->control != SIM_PLAIN;
    }
}

static void place(Bank *bank, Register *reg) {
    reg->is_placed = true;
    for (int i = bank->vacant.count - 1; i >= 0; i--)
        if (bank->vacant.items[i].size == reg->size) {
            reg->offset = bank->vacant.items[i].offset;
            bank->vacant.items[i] = bank->vacant.items[--bank->vacant.count];
            return;
        }
    reg->offset = ROUND_UP(bank->used, MIN(reg->size, 64U));
    bank->used = reg->offset + reg->size;
}

static void place_scratch(Bank *bank, SimOp *op, int pc) {
    for (int i = 0; i < slot_count(op); i++) {
        Register *reg = register_of(bank, slot_of(op, i));
        if (reg && !reg->is_placed)
            place(bank, reg);
    }
    // Scratch space is freed only after all operands are placed, so that a result never overwrites
    // an input of the same operation.
    for (int i = 0; i < slot_count(op); i++) {
        SimSlot *slot = slot_of(op, i);
        Register *reg = register_of(bank, slot);
        if (!reg)
            continue;
        slot->offset = reg->offset;
        if (reg->is_scratch && reg->last_use == pc) {
            reg->is_scratch = false;
            *ARRAY_PUSH(&bank->vacant) = *reg;
        }
    }
}

// Places the invariant registers, or the others that are not scratch, with the largest first.
static void place_lasting(Bank *bank, int count, bool is_invariant) {
    for (uint32_t size = 8 * WARP_SIZE; size >= sizeof(SimLanes); size /= 2)
        for (Register *reg = bank->registers + FIRST_REGISTER; reg < bank->registers + count; reg++)
            if (reg->size == size && !reg->is_scratch && reg->is_invariant == is_invariant)
                place(bank, reg);
}

void sim_place_registers(Linker *linker) {
    SimKernel *linked = linker->linked;
    Bank bank = {.registers = memory_alloc((size_t)linker->register_count, sizeof(Register))};
    for (int i = 0; i < FIRST_REGISTER; i++) {
        bank.registers[i].size = (i >= SINK_REGISTER ? 8 : 4) * WARP_SIZE;
        place(&bank, &bank.registers[i]);
    }
    scan(&bank, linked);
    place_lasting(&bank, linker->register_count, true);
    linked->zeroed_from = bank.used = ROUND_UP(bank.used, 64U);
    place_lasting(&bank, linker->register_count, false);
    linked->zeroed_to = bank.used;
    for (int pc = 0; pc < linked->ops.count; pc++)
        place_scratch(&bank, &linked->ops.items[pc], pc);
    linked->register_bytes = ROUND_UP(bank.used, 64U);
    linked->registers = memory_alloc((size_t)linker->register_count, sizeof(SimSlot));
    for (int i = 0; i < linker->register_count; i++)
        linked->registers[i] = (SimSlot){.offset = bank.registers[i].offset,
                                         .bytes = (uint8_t)(bank.registers[i].size / WARP_SIZE)};
    for (int i = 0; i < linked->unset_registers.count; i++) {
        SimSlot *slot = &linked->unset_registers.items[i].slot;
        *slot = linked->registers[slot->offset];
    }
    free(bank.vacant.items);
    free(bank.registers);
}
