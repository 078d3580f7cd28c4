// Finds the accesses to shared memory that ptxas merges into one wider instruction: neighbours in
// one basic block, from the same base register, whose alignment it can prove.
#include "sim/linker.h"

#include <stdlib.h>

enum { ALIGNMENT_BITS = 4, WIDEST = 1 << ALIGNMENT_BITS, MOST_OPS_AHEAD = 2048 };

// The lowest `count` bits of a value are those of `bits`. Zero stands for no value yet.
typedef struct {
    bool has_value;
    uint8_t count, bits;
} KnownBits;

static KnownBits known(int count, uint64_t bits) {
    count = MIN(count, ALIGNMENT_BITS);
    return (KnownBits){
        .has_value = true, .count = (uint8_t)count, .bits = (uint8_t)(bits & ((1U << count) - 1))};
}

static int zeros_of(KnownBits value) {
    return __builtin_ctz(value.bits | 1U << value.count);
}

static KnownBits sum_of(KnownBits a, KnownBits b) {
    return known(MIN(a.count, b.count), (unsigned)a.bits + b.bits);
}

static KnownBits product_of(KnownBits a, KnownBits b) {
    return known(MIN(a.count + zeros_of(b), b.count + zeros_of(a)), (uint64_t)a.bits * b.bits);
}

// An address operand includes its offset.
static KnownBits bits_of(const Linker *linker, const KnownBits *registers, const SimOp *op,
                         int index) {
    const PtxOperand *operand = &op->source->operands[index];
    KnownBits constant = known(ALIGNMENT_BITS, operand->value);
    if (operand->kind == PTX_OPERAND_REGISTER) {
        KnownBits own = registers[linker->linked->first_registers[op->function] + operand->index];
        return own.has_value ? sum_of(own, constant) : own;
    }
    if (operand->kind != PTX_OPERAND_VARIABLE)
        return operand->kind == PTX_OPERAND_INTEGER ? constant : known(0, 0);
    bool is_dynamic = !linker->module->ptx->variables.items[operand->index].size;
    int offset = is_dynamic ? 0 : linker->linked->variable_offsets[operand->index];
    return sum_of(constant, known(ALIGNMENT_BITS, (uint64_t)offset));
}

static KnownBits result_of(const Linker *linker, const KnownBits *registers, const SimOp *op) {
    const PtxInstruction *source = op->source;
    if (op->is_glue || op->access || op->out_count != 1 || source->operand_count > 4 ||
        ptx_type_is_float(source->type) || ptx_type_is_float(source->source_type) ||
        source->modifiers & PTX_MOD(HI))
        return known(0, 0);
    KnownBits in[3] = {0};
    for (int i = 1; i < source->operand_count; i++)
        if (!(in[i - 1] = bits_of(linker, registers, op, i)).has_value)
            return in[i - 1];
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
    case PTX_SHL:
        return source->operands[2].kind == PTX_OPERAND_INTEGER
                   ? product_of(a, known(ALIGNMENT_BITS,
                                         1U << MIN(source->operands[2].value, ALIGNMENT_BITS)))
                   : known(zeros_of(a), 0);
    case PTX_AND: return known(MAX(both, MAX(zeros_of(a), zeros_of(b))), a.bits & b.bits);
    case PTX_OR: return known(both, a.bits | b.bits);
    default: return known(0, 0);
    }
}

// A register keeps what all its assignments agree on.
static KnownBits *find_known_bits(const Linker *linker) {
    const SimOp *ops = linker->linked->ops.items;
    const SimOp *end = ops + linker->linked->ops.count;
    KnownBits *registers = memory_alloc((size_t)linker->register_count, sizeof *registers);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const SimOp *op = ops; op < end; op++) {
            KnownBits now = op->out_count ? result_of(linker, registers, op) : (KnownBits){0};
            for (int i = 0; now.has_value && i < op->out_count; i++) {
                KnownBits *own = &registers[op->out[i].offset];
                KnownBits before = *own;
                *own = before.has_value ? known(zeros_of(known(MIN(before.count, now.count),
                                                               before.bits ^ now.bits)),
                                                now.bits)
                                        : now;
                has_changed |= !before.has_value || own->count != before.count;
            }
        }
    }
    return registers;
}

static bool can_merge(const SimOp *op) {
    return op->space == PTX_SPACE_SHARED && (op->access == SIM_LOAD || op->access == SIM_STORE) &&
           op->source->opcode != PTX_WMMA && !op->source->expanded_from && !op->source->order &&
           !(op->source->modifiers & PTX_MOD(VOLATILE)) &&
           op->source->guard.kind == PTX_OPERAND_SINK && !op->merged_width && !op->is_merged_away;
}

static const PtxOperand *address_of(const SimOp *op) {
    return &op->source->operands[op->access == SIM_LOAD];
}

static bool has_same_base(const SimOp *a, const SimOp *b) {
    return address_of(a)->kind == address_of(b)->kind &&
           address_of(a)->index == address_of(b)->index;
}

// Whether an access can be moved up to `first`, past `op`.
static bool may_pass(const SimOp *first, const SimOp *op) {
    for (int i = 0; i < op->out_count; i++)
        if (first->in[0].bank == SIM_BANK_REGISTERS && op->out[i].offset == first->in[0].offset)
            return false;
    bool may_be_shared =
        op->access && (op->space == PTX_SPACE_SHARED || op->space == PTX_SPACE_GENERIC);
    return op->control == SIM_PLAIN &&
           (!may_be_shared || (first->access == SIM_LOAD && op->access == SIM_LOAD) ||
            (op->access == first->access && has_same_base(first, op)));
}

// Merges the accesses that fall in the aligned `width` bytes around `first`, if they fill them.
// Three words of four are enough for a load.
static void try_merge(SimOp *first, KnownBits address, uint32_t width) {
    if (width <= first->width || 1U << address.count < width)
        return;
    uint64_t start = address_of(first)->value - address.bits % width;
    SimOp *members[WIDEST];
    int count = 0;
    uint32_t filled = 0;
    for (SimOp *op = first; op < first + MOST_OPS_AHEAD && may_pass(first, op); op++) {
        if (op->access != first->access || !can_merge(op) || !has_same_base(first, op))
            continue;
        uint64_t at = address_of(op)->value - start;
        if (at < width && at + op->width <= width && !(filled >> at & 1)) {
            filled |= ((1U << op->width) - 1) << at;
            members[count++] = op;
        }
    }
    if ((uint32_t)__builtin_popcount(filled) <
            (width == WIDEST && first->access == SIM_LOAD ? 12 : width) ||
        count < 2)
        return;
    first->merged_width = (uint8_t)width;
    for (int i = 1; i < count; i++)
        members[i]->is_merged_away = true;
}

void sim_find_merges(Linker *linker) {
    if (linker->module->ptx->is_debug)
        return;
    KnownBits *registers = find_known_bits(linker);
    SimOp *ops = linker->linked->ops.items;
    SimOp *end = ops + linker->linked->ops.count;
    for (SimOp *op = ops; op < end; op++)
        for (uint32_t width = WIDEST; width >= 4 && can_merge(op); width /= 2)
            try_merge(op, bits_of(linker, registers, op, op->access == SIM_LOAD), width);
    free(registers);
}
