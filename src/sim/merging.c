// Finds the accesses to shared memory that ptxas merges into one wider instruction: neighbours in
// one basic block, from the same base register, whose alignment it can prove. The simulator still
// runs each of them, but they are counted as the GPU would count them.
//
// To know an address's alignment, a first pass works out what it can of the lowest bits of every
// register. It repeats until nothing changes, since a loop may feed a register from its own value.
// Registers have no places yet, so an operand's `offset` is still its register's number.
#include "sim/linker.h"

#include <stdlib.h>

// A merged access has from NARROWEST to WIDEST bytes.
enum { ALIGNMENT_BITS = 4, NARROWEST = 4, WIDEST = 1 << ALIGNMENT_BITS };

// ptxas makes a load of the widest kind even if only this many of its bytes are used.
enum { ENOUGH_FOR_WIDEST_LOAD = 12 };

// The search for an access's neighbours gives up after this many operations.
enum { MOST_OPS_AHEAD = 2048 };

enum { MOST_INPUTS = 3 }; // of an instruction whose result's bits are worked out

// The lowest `count` bits of a value are those of `bits`.
typedef struct {
    bool has_value; // false until the pass has come to an operation that gives it one
    uint8_t count, bits;
} KnownBits;

static KnownBits known(int count, uint64_t bits) {
    count = MIN(count, ALIGNMENT_BITS);
    return (KnownBits){
        .has_value = true,
        .count = (uint8_t)count,
        .bits = (uint8_t)(bits & ((1U << count) - 1)),
    };
}

static KnownBits known_constant(uint64_t value) {
    return known(ALIGNMENT_BITS, value);
}

static KnownBits nothing_known(void) {
    return known(0, 0);
}

// Returns how many of a value's lowest bits are known to be zeros.
static int zeros_of(KnownBits value) {
    return __builtin_ctz(value.bits | 1U << value.count);
}

static KnownBits sum_of(KnownBits a, KnownBits b) {
    return known(MIN(a.count, b.count), (unsigned)a.bits + b.bits);
}

static KnownBits product_of(KnownBits a, KnownBits b) {
    return known(MIN(a.count + zeros_of(b), b.count + zeros_of(a)), (uint64_t)a.bits * b.bits);
}

// Returns the lowest bits that two values are known to have in common.
static KnownBits common_to(KnownBits a, KnownBits b) {
    KnownBits difference = known(MIN(a.count, b.count), a.bits ^ b.bits);
    return known(zeros_of(difference), b.bits);
}

static KnownBits shifted_left(KnownBits a, const PtxOperand *amount) {
    if (amount->kind != PTX_OPERAND_INTEGER)
        return known(zeros_of(a), 0);
    return product_of(a, known_constant(1U << MIN(amount->value, ALIGNMENT_BITS)));
}

// Returns what is known of one of an operation's operands. An address includes its offset.
static KnownBits bits_of(const Linker *linker, const KnownBits *registers, const SimOp *op,
                         const PtxOperand *operand) {
    KnownBits constant = known_constant(operand->value);
    if (operand->kind == PTX_OPERAND_REGISTER) {
        KnownBits own = registers[linker->linked->first_registers[op->function] + operand->index];
        return own.has_value ? sum_of(own, constant) : own;
    }
    if (operand->kind == PTX_OPERAND_VARIABLE) {
        bool is_dynamic = !sim_variable(linker, operand->index)->size; // `extern __shared__`
        int offset = is_dynamic ? 0 : linker->linked->variable_offsets[operand->index];
        return sum_of(constant, known_constant((uint64_t)offset));
    }
    return operand->kind == PTX_OPERAND_INTEGER ? constant : nothing_known();
}

// Says whether the lowest bits of an operation's result may follow from those of its inputs.
static bool is_integer_arithmetic(const SimOp *op) {
    const PtxInstruction *source = op->source;
    if (op->is_glue || op->access || op->out_count != 1 || source->operand_count > 1 + MOST_INPUTS)
        return false;
    bool has_floats = ptx_type_is_float(source->type) || ptx_type_is_float(source->source_type);
    return !has_floats && !(source->modifiers & PTX_MOD(HI));
}

// Returns what is known of an operation's result. It has no value until all the inputs have.
static KnownBits result_of(const Linker *linker, const KnownBits *registers, const SimOp *op) {
    const PtxInstruction *source = op->source;
    if (!is_integer_arithmetic(op))
        return nothing_known();

    KnownBits in[MOST_INPUTS] = {0};
    for (int i = 0; i < source->operand_count - 1; i++) {
        in[i] = bits_of(linker, registers, op, &source->operands[1 + i]);
        if (!in[i].has_value)
            return in[i];
    }

    KnownBits a = in[0];
    KnownBits b = in[1];
    int both = MIN(a.count, b.count);
    switch (source->opcode) {
    case PTX_MOV:
    case PTX_CVT: return known(a.count, a.bits);
    case PTX_ADD: return sum_of(a, b);
    case PTX_SUB: return known(both, (unsigned)a.bits - b.bits);
    case PTX_MUL: return product_of(a, b);
    case PTX_MAD: return sum_of(product_of(a, b), in[2]);
    case PTX_SHL: return shifted_left(a, &source->operands[2]);
    case PTX_AND: return known(MAX(both, MAX(zeros_of(a), zeros_of(b))), a.bits & b.bits);
    case PTX_OR: return known(both, a.bits | b.bits);
    default: return nothing_known();
    }
}

// Updates the registers that an operation writes, each of which keeps only what all its assignments
// agree on. Returns whether any changed.
static bool assign_results(const Linker *linker, KnownBits *registers, const SimOp *op) {
    if (!op->out_count)
        return false;
    KnownBits result = result_of(linker, registers, op);
    if (!result.has_value)
        return false;

    bool has_changed = false;
    for (int i = 0; i < op->out_count; i++) {
        KnownBits before = registers[op->out[i].offset];
        KnownBits after = before.has_value ? common_to(before, result) : result;
        registers[op->out[i].offset] = after;
        has_changed |= !before.has_value || after.count != before.count;
    }
    return has_changed;
}

// Returns what is known of each register, in an array that the caller frees.
static KnownBits *find_known_bits(const Linker *linker) {
    KnownBits *registers = memory_alloc((size_t)linker->register_count, sizeof *registers);
    bool has_changed = true;
    while (has_changed) {
        has_changed = false;
        for (int pc = 0; pc < linker->linked->ops.count; pc++)
            has_changed |= assign_results(linker, registers, &linker->linked->ops.items[pc]);
    }
    return registers;
}

// Says whether an operation is an ordinary load or store of shared memory, and not merged yet.
static bool can_merge(const SimOp *op) {
    const PtxInstruction *source = op->source;
    if (op->space != PTX_SPACE_SHARED || (op->access != SIM_LOAD && op->access != SIM_STORE))
        return false;
    bool is_special = source->opcode == PTX_WMMA || source->expanded_from || source->order ||
                      source->modifiers & PTX_MOD(VOLATILE);
    return !is_special && !sim_has_guard(source) && !op->merged_width && !op->is_merged_away;
}

// A load's address comes after its result, and a store's comes first.
static const PtxOperand *address_of(const SimOp *op) {
    return &op->source->operands[op->access == SIM_LOAD ? 1 : 0];
}

static bool has_same_base(const SimOp *a, const SimOp *b) {
    return address_of(a)->kind == address_of(b)->kind &&
           address_of(a)->index == address_of(b)->index;
}

// Says whether a later access could be moved up to `first`, past `op`. That must neither change
// their base register, nor access shared memory in a way that might conflict with them.
static bool may_pass(const SimOp *first, const SimOp *op) {
    if (op->control != SIM_PLAIN)
        return false;
    for (int i = 0; i < op->out_count; i++)
        if (sim_is_register(first->in[0]) && op->out[i].offset == first->in[0].offset)
            return false;

    bool may_be_shared =
        op->access && (op->space == PTX_SPACE_SHARED || op->space == PTX_SPACE_GENERIC);
    if (!may_be_shared)
        return true;
    return op->access == first->access && (op->access == SIM_LOAD || has_same_base(first, op));
}

// Accesses that could become one.
typedef struct {
    SimOp *members[WIDEST];
    int count;
    uint32_t filled; // a bit for each byte that they cover
} Merger;

// Collects `first` and the accesses like it that fall in `width` bytes. `start` is where those
// bytes begin, as an offset from the base register.
static Merger collect_neighbours(SimOp *first, uint64_t start, uint32_t width) {
    Merger merger = {0};
    for (int i = 0; i < MOST_OPS_AHEAD && may_pass(first, &first[i]); i++) {
        SimOp *op = &first[i];
        if (op->access != first->access || !can_merge(op) || !has_same_base(first, op))
            continue;

        uint64_t at = address_of(op)->value - start;
        if (at < width && at + op->width <= width && !(merger.filled >> at & 1)) {
            merger.filled |= ((1U << op->width) - 1) << at;
            merger.members[merger.count++] = op;
        }
    }
    return merger;
}

// Merges the accesses that fall in the aligned `width` bytes around `first`, if they fill them.
static void try_merge(SimOp *first, KnownBits address, uint32_t width) {
    bool is_alignment_known = 1U << address.count >= width;
    if (width <= first->width || !is_alignment_known)
        return;

    uint64_t start = address_of(first)->value - address.bits % width;
    Merger merger = collect_neighbours(first, start, width);
    bool is_widest_load = width == WIDEST && first->access == SIM_LOAD;
    int enough = is_widest_load ? ENOUGH_FOR_WIDEST_LOAD : (int)width;
    if (merger.count < 2 || __builtin_popcount(merger.filled) < enough)
        return;

    first->merged_width = (uint8_t)width;
    for (int i = 1; i < merger.count; i++)
        merger.members[i]->is_merged_away = true;
}

void sim_find_merges(Linker *linker) {
    if (linker->module->ptx->is_debug)
        return;

    KnownBits *registers = find_known_bits(linker);
    for (int pc = 0; pc < linker->linked->ops.count; pc++) {
        SimOp *op = &linker->linked->ops.items[pc];
        for (uint32_t width = WIDEST; width >= NARROWEST && can_merge(op); width /= 2)
            try_merge(op, bits_of(linker, registers, op, address_of(op)), width);
    }
    free(registers);
}
