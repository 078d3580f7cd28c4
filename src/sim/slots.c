// Gives each register its place in a warp's register bank. PTX uses a fresh register for almost
// every result, which would crowd the CPU's cache. So a register that is live only within one basic
// block is *scratch*: its place is used again after its last use. All others are *lasting*.
//
// The bank has the special registers first, then the invariant ones, then the other lasting ones,
// and then the scratch area. An *invariant* register has the same values in every block. Only the
// third of those parts must be zeroed for each block.
//
// An operation names each operand by a *slot*. A slot's `offset` has its register's number until
// this file replaces that with the register's place.
#include "sim/linker.h"

#include <stdlib.h>

// How one register is used, and where it goes.
typedef struct {
    bool is_used, is_scratch, is_placed, is_invariant;
    int basic_block; // the one in which it is first used
    int last_use;    // the index of an operation
    uint32_t size, offset;
} RegisterPlace;

typedef struct {
    RegisterPlace *registers; // by number
    int count;
    uint32_t used;               // the bytes of the bank that have been given out
    ARRAY(RegisterPlace) vacant; // scratch registers whose places are free again
} RegisterBank;

static int slot_count(const SimOp *op) {
    return 1 + op->in_count + op->out_count;
}

// Numbers an operation's slots: first the guard, then the inputs, then the results.
static SimSlot *slot_of(SimOp *op, int index) {
    if (index == 0)
        return &op->guard;
    return index <= op->in_count ? &op->in[index - 1] : &op->out[index - 1 - op->in_count];
}

// Returns the register in a slot, or NULL if the slot has a constant.
static RegisterPlace *register_of(const RegisterBank *bank, const SimSlot *slot) {
    return sim_is_register(*slot) ? &bank->registers[slot->offset] : NULL;
}

// Notes that an operation in a basic block reads or writes a register.
static void note_use(RegisterPlace *reg, const SimOp *op, int basic_block, bool is_written) {
    if (!reg->is_used) {
        reg->is_used = true;
        reg->is_scratch = is_written && !sim_has_guard(op->source);
        reg->basic_block = basic_block;
    }
    if (is_written && op->is_invariant)
        reg->is_invariant = true;

    // A collective operation, which a warp's lanes do together, may use no scratch register: a
    // shuffle may read a lane that never wrote, and that value must not depend on what ran before.
    if (reg->basic_block != basic_block || op->control == SIM_COLLECTIVE || reg->is_invariant)
        reg->is_scratch = false;
}

// Finds each register's size and last use, and which registers are scratch. The -G form has none of
// those, since its registers are shown as variables.
static void find_uses(RegisterBank *bank, SimKernel *linked) {
    int basic_block = 0;
    for (int pc = 0; pc < linked->ops.count; pc++) {
        SimOp *op = &linked->ops.items[pc];
        for (int i = 0; i < slot_count(op); i++) {
            const SimSlot *slot = slot_of(op, i);
            RegisterPlace *reg = register_of(bank, slot);
            if (!reg || reg->is_placed)
                continue;
            note_use(reg, op, basic_block, i > op->in_count);
            reg->is_scratch &= !linked->module->is_debug;
            reg->last_use = pc;
            reg->size = sim_slot_size(*slot);
        }
        if (op->control != SIM_PLAIN)
            basic_block++;
    }
}

// Gives a register a vacant place of its size, or else a new one at the end of the bank.
static void place(RegisterBank *bank, RegisterPlace *reg) {
    reg->is_placed = true;
    for (int i = bank->vacant.count - 1; i >= 0; i--)
        if (bank->vacant.items[i].size == reg->size) {
            reg->offset = bank->vacant.items[i].offset;
            bank->vacant.items[i] = bank->vacant.items[--bank->vacant.count];
            return;
        }

    reg->offset = ROUND_UP(bank->used, MIN(reg->size, SIM_SLOT_ALIGNMENT));
    bank->used = reg->offset + reg->size;
}

// Places the special registers, the sink for unwanted results and the spare for temporaries, which
// every kernel has.
static void place_fixed(RegisterBank *bank) {
    for (int i = 0; i < FIRST_REGISTER; i++) {
        bank->registers[i].size = (i >= SINK_REGISTER ? 8 : 4) * WARP_SIZE;
        place(bank, &bank->registers[i]);
    }
}

// Places the invariant registers, or the other lasting ones. The largest go first, to leave no
// gaps.
static void place_lasting(RegisterBank *bank, bool is_invariant) {
    for (uint32_t size = 8 * WARP_SIZE; size >= sizeof(SimLanes); size /= 2)
        for (int i = FIRST_REGISTER; i < bank->count; i++) {
            RegisterPlace *reg = &bank->registers[i];
            if (reg->size == size && !reg->is_scratch && reg->is_invariant == is_invariant)
                place(bank, reg);
        }
}

// Places the scratch registers that an operation is the first to use.
static void place_scratch(RegisterBank *bank, SimOp *op) {
    for (int i = 0; i < slot_count(op); i++) {
        RegisterPlace *reg = register_of(bank, slot_of(op, i));
        if (reg && !reg->is_placed)
            place(bank, reg);
    }
}

// Turns the register numbers in an operation's slots into offsets, and vacates the scratch
// registers that it is the last to use. Its results have been placed by now, so none overwrites an
// input.
static void resolve_slots(RegisterBank *bank, SimOp *op, int pc) {
    for (int i = 0; i < slot_count(op); i++) {
        SimSlot *slot = slot_of(op, i);
        RegisterPlace *reg = register_of(bank, slot);
        if (!reg)
            continue;
        slot->offset = reg->offset;
        if (reg->is_scratch && reg->last_use == pc) {
            reg->is_scratch = false; // so that it is vacated once, even if it is in two slots
            *ARRAY_PUSH(&bank->vacant) = *reg;
        }
    }
}

// Gives the kernel its table of registers, and resolves the slots of its unset registers, those
// that may be read before they are written.
static void record_places(const RegisterBank *bank, SimKernel *linked) {
    linked->registers = memory_alloc((size_t)bank->count, sizeof(SimSlot));
    for (int i = 0; i < bank->count; i++) {
        linked->registers[i].offset = bank->registers[i].offset;
        linked->registers[i].bytes = (uint8_t)(bank->registers[i].size / WARP_SIZE);
    }

    for (int i = 0; i < linked->unset_registers.count; i++) {
        SimSlot *slot = &linked->unset_registers.items[i].slot;
        *slot = linked->registers[slot->offset];
    }
}

void sim_place_registers(Linker *linker) {
    SimKernel *linked = linker->linked;
    RegisterBank bank = {
        .registers = memory_alloc((size_t)linker->register_count, sizeof(RegisterPlace)),
        .count = linker->register_count,
    };
    place_fixed(&bank);
    find_uses(&bank, linked);
    place_lasting(&bank, true);

    bank.used = ROUND_UP(bank.used, SIM_SLOT_ALIGNMENT);
    linked->zeroed_from = bank.used;
    place_lasting(&bank, false);
    linked->zeroed_to = bank.used;

    for (int pc = 0; pc < linked->ops.count; pc++) {
        place_scratch(&bank, &linked->ops.items[pc]);
        resolve_slots(&bank, &linked->ops.items[pc], pc);
    }
    linked->register_bytes = ROUND_UP(bank.used, SIM_SLOT_ALIGNMENT);

    record_places(&bank, linked);
    free(bank.vacant.items);
    free(bank.registers);
}
