// What an operation does with an int that has overflowed. PTX's 32-bit products have no sign, so
// wrapping round is no mistake in itself. It shows as one when the result is *widened* as a signed
// number: to 64 bits, to an address or to a float.
#pragma once

#include "sim/warp.h"

static inline bool sim_is_of_words(const SimOp *op) {
    PtxType type = op->source->type;
    return !op->is_glue && (type == PTX_S32 || type == PTX_U32 || type == PTX_B32);
}

// Says whether an operation keeps only the lower half of a 32-bit product. The optimiser makes a
// shift of a product by a power of two, but in the -G form a shift is the source's own.
static inline bool sim_is_product(const SimKernel *linked, const SimOp *op) {
    if (!sim_is_of_words(op))
        return false;
    if (op->source->opcode == PTX_SHL)
        return !linked->module->is_debug && !sim_is_register(op->in[1]);

    bool multiplies = op->source->opcode == PTX_MUL || op->source->opcode == PTX_MAD;
    return multiplies && op->source->modifiers == PTX_MOD(LO);
}

// Returns how many of an operation's first inputs it widens as signed 32-bit numbers.
static inline int sim_widened_inputs(const SimOp *op) {
    const PtxInstruction *source = op->source;
    if (op->is_glue || op->control != SIM_PLAIN)
        return 0;
    if (source->opcode == PTX_CVT && source->source_type == PTX_S32)
        return ptx_type_bytes(source->type) == 8 || ptx_type_is_float(source->type) ? 1 : 0;
    return source->type == PTX_S32 && source->modifiers & PTX_MOD(WIDE) ? 2 : 0;
}

// Says whether an operation's result is wrong too if an input has overflowed. After a mask, an xor
// or a remainder it is not: those show that only the lower bits were wanted. The optimiser makes an
// OR of a sum whose terms have no bits in common.
static inline bool sim_passes_overflow_on(const SimKernel *linked, const SimOp *op) {
    if (!sim_is_of_words(op) || op->source->modifiers & (PTX_MOD(WIDE) | PTX_MOD(CC)))
        return false;

    switch (op->source->opcode) {
    case PTX_MOV:
    case PTX_SELP:
    case PTX_SHFL:
    case PTX_ADD:
    case PTX_SUB:
    case PTX_NEG:
    case PTX_MUL:
    case PTX_MAD: return true;
    case PTX_SHL:
    case PTX_OR: return !linked->module->is_debug;
    case PTX_DIV:
    case PTX_SHR: return op->source->type == PTX_S32;
    default: return false;
    }
}

// Hashes and random generators mean to wrap round. They multiply by an odd constant, so as to lose
// no bits, and the least in common use is 31.
static inline bool sim_is_hash_factor(uint32_t constant) {
    enum { LEAST_HASH_FACTOR = 31 };
    uint32_t size = (int32_t)constant < 0 ? 0 - constant : constant;
    return size % 2 && size >= LEAST_HASH_FACTOR;
}
