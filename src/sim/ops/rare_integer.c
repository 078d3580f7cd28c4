// The integer instructions behind CUDA's intrinsics, and arithmetic with a carry. Kernels seldom
// use them, so they are written to be plain: a function computes one lane, and reads the
// instruction's type and modifiers as it goes.
//
// LANEWISE(name, type, expression) defines a *step*, the function that carries out an instruction
// for a warp. It computes the expression in each lane, whose inputs are a, b, c and d.
#include "sim/ops/lanes.h"

#include <stdlib.h>

static inline bool is_signed(const SimOp *op) {
    return ptx_type_is_signed(op->source->type);
}

// Returns the half of a product that a multiply-add takes, in the lowest `bits` bits.
static __uint128_t product_half(const SimOp *op, uint64_t a, uint64_t b, int bits) {
    __uint128_t product =
        is_signed(op) ? (__uint128_t)((__int128_t)(int64_t)a * (int64_t)b) : (__uint128_t)a * b;
    return op->source->modifiers & PTX_MOD(HI) ? product >> bits : product;
}

// Adds, subtracts or multiplies and adds. addc, subc and madc take in each lane's carry flag, and
// .cc sets it. The sum is made in 128 bits, where the carry or borrow is the next bit up.
static bool with_carry(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const PtxInstruction *source = op->source;
    PtxOpcode opcode = source->opcode;
    bool takes_carry = opcode == PTX_ADDC || opcode == PTX_SUBC || opcode == PTX_MADC;
    bool subtracts = opcode == PTX_SUB || opcode == PTX_SUBC;
    bool multiplies = op->in_count == 3;
    int bits = 8 * ptx_type_bytes(source->type);
    uint64_t mask = ~(uint64_t)0 >> (64 - bits);

    uint64_t in[3][WARP_SIZE];
    for (int i = 0; i < op->in_count; i++) {
        read_wide(warp, op->in[i], in[i]);
        extend(in[i], source->type);
    }

    uint64_t result[WARP_SIZE] = {0};
    SimLanes carries = 0;
    FOR_LANES (i, lanes) {
        __uint128_t a = (multiplies ? product_half(op, in[0][i], in[1][i], bits) : in[0][i]) & mask;
        __uint128_t b = (multiplies ? in[2][i] : in[1][i]) & mask;
        __uint128_t carry = takes_carry ? warp->carry >> i & 1 : 0;
        __uint128_t sum = subtracts ? a - b - carry : a + b + carry;
        result[i] = (uint64_t)sum;
        carries |= lane_if(sum >> bits & 1, i);
    }

    if (source->modifiers & PTX_MOD(CC))
        warp->carry = (warp->carry & ~lanes) | carries;
    return keep_wide(warp, op->out[0], result, lanes);
}

// Returns the low bits of a word, extended by their sign or with zeros.
static inline int64_t field(uint32_t word, uint32_t bits, bool has_sign) {
    uint64_t top = bits ? (uint64_t)1 << (bits - 1) : 0;
    uint64_t kept = word & (bits ? 2 * top - 1 : 0);
    return has_sign ? (int64_t)(kept ^ top) - (int64_t)top : (int64_t)kept;
}

// Returns the lowest or the highest 32 bits of the 48-bit product of two 24-bit values.
static inline uint32_t product24(const SimOp *op, uint32_t a, uint32_t b) {
    int64_t product = field(a, 24, is_signed(op)) * field(b, 24, is_signed(op));
    return (uint32_t)(op->source->modifiers & PTX_MOD(HI) ? product >> 16 : product);
}

// Returns the dot product of dp2a and dp4a: `count` equal parts of a, times `count` bytes of b.
static inline uint32_t dot(const SimOp *op, uint32_t a, uint32_t b, uint32_t count) {
    if (op->source->modifiers & PTX_MOD(HI))
        b >>= 16;

    uint32_t part_bits = 32 / count;
    int64_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += field(a >> part_bits * i, part_bits, is_signed(op)) *
               field(b >> 8 * i, 8, ptx_type_is_signed(op->source->source_type));
    return (uint32_t)sum;
}

// Returns the position of the highest bit that differs from the sign, or all ones if none does.
// With .shiftamt it counts from the top.
static inline uint32_t find_top_bit(const SimOp *op, uint64_t a, int bits) {
    bool is_negative = is_signed(op) && a >> (bits - 1);
    if (is_negative)
        a = ~a << (64 - bits) >> (64 - bits);
    if (!a)
        return ~0U;

    int top = 63 - __builtin_clzll(a);
    return (uint32_t)(op->source->modifiers & PTX_MOD(SHIFTAMT) ? bits - 1 - top : top);
}

// Returns the position of the nth set bit, counted up from `base`, or down if n is negative. It
// returns all ones if there is no such bit.
static inline uint32_t find_nth_bit(uint32_t mask, uint32_t base, int32_t nth) {
    if (nth == 0)
        return base < 32 && mask >> base & 1 ? base : ~0U;

    int64_t left = llabs(nth);
    int direction = nth > 0 ? 1 : -1;
    for (int64_t bit = base; bit >= 0 && bit < 32; bit += direction) {
        left -= mask >> bit & 1;
        if (left == 0)
            return (uint32_t)bit;
    }
    return ~0U;
}

// Applies any function of three bits, given by its truth table, to each bit of a, b and c.
static inline uint32_t look_up(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    uint32_t result = 0;
    for (int row = 0; row < 8; row++) {
        uint32_t matches = (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
        result |= table >> row & 1 ? matches : 0;
    }
    return result;
}

// Brings a number of bits within a word's, by wrapping or clamping it as the instruction says.
static inline uint32_t amount(const SimOp *op, uint32_t count) {
    return op->source->modifiers & PTX_MOD(WRAP) ? count & 31 : MIN(count, 32);
}

static inline int64_t combine(const PtxInstruction *source, int64_t x, int64_t y) {
    int64_t result = x + y;
    if (source->opcode == PTX_MIN)
        result = MIN(x, y);
    else if (source->opcode == PTX_MAX)
        result = MAX(x, y);
    return source->modifiers & PTX_MOD(RELU) ? MAX(result, 0) : result;
}

// Returns the minimum, maximum or sum of signed words, or of two pairs of 16 bits.
static inline uint32_t combine_items(const SimOp *op, uint32_t a, uint32_t b) {
    PtxType item = ptx_type_item(op->source->type);
    uint32_t bits = item == PTX_S32 ? 32 : 16;
    uint32_t result = 0;
    for (uint32_t shift = 0; shift < 32; shift += bits) {
        int64_t x = field(a >> shift, bits, item != PTX_U16);
        int64_t y = field(b >> shift, bits, item != PTX_U16);
        uint32_t combined = (uint32_t)combine(op->source, x, y);
        result |= (uint32_t)field(combined, bits, false) << shift;
    }
    return result;
}

// Returns the absolute differences of unsigned items: side by side, or with .add their sum and `c`.
static inline uint32_t differences(const SimOp *op, uint32_t a, uint32_t b, uint32_t c,
                                   uint32_t bits) {
    bool adds = op->source->modifiers & PTX_MOD(ADD);
    uint32_t result = adds ? c : 0;
    for (uint32_t shift = 0; shift < 32; shift += bits) {
        int64_t difference = field(a >> shift, bits, false) - field(b >> shift, bits, false);
        result += (uint32_t)llabs(difference) << (adds ? 0 : shift);
    }
    return result;
}

LANEWISE(itemwise, uint32_t, combine_items(op, a, b))
LANEWISE(vabsdiff2, uint32_t, differences(op, a, b, c, 16))
LANEWISE(vabsdiff4, uint32_t, differences(op, a, b, c, 8))
LANEWISE(mul24, uint32_t, product24(op, a, b))
LANEWISE(mad24, uint32_t, product24(op, a, b) + c)
LANEWISE(sad, uint32_t,
         c + (uint32_t)llabs(field(a, 32, is_signed(op)) - field(b, 32, is_signed(op))))
LANEWISE(dp4a, uint32_t, dot(op, a, b, 4) + c)
LANEWISE(dp2a, uint32_t, dot(op, a, b, 2) + c)
LANEWISE(bfind_32, uint32_t, find_top_bit(op, a, 32))
// The first type is the result's, and the others are the inputs'.
LANEWISE_MIXED(bfind_64, uint32_t, uint64_t, uint64_t, uint64_t, find_top_bit(op, a, 64))
LANEWISE(fns, uint32_t, find_nth_bit(a, b, (int32_t)c))
LANEWISE(lop3, uint32_t, look_up(a, b, c, d))
LANEWISE(bmsk, uint32_t, (((uint64_t)1 << amount(op, b)) - 1) << amount(op, a))
LANEWISE(szext, uint32_t, field(a, amount(op, b), is_signed(op)))
LANEWISE(add_saturated, int32_t, CLAMP((int64_t)a + b, INT32_MIN, INT32_MAX))
LANEWISE(sub_saturated, int32_t, CLAMP((int64_t)a - b, INT32_MIN, INT32_MAX))
LANEWISE(cnot_32, uint32_t, !a)
LANEWISE(cnot_64, uint64_t, !a)

#define WORDS (TYPE(U32) | TYPE(S32))
#define LONGS (TYPE(U64) | TYPE(S64))
#define PAIRS (TYPE(U16X2) | TYPE(S16X2))
#define EITHER_HALF (PTX_MOD(LO) | PTX_MOD(HI))
#define EXCESS (PTX_MOD(WRAP) | PTX_MOD(CLAMP))

// Each row gives an opcode, its types, the shape of its operands, and its step. In a shape, the
// result comes before the `=`; t has the instruction's type, and u has 32 bits. FOR_CODE adds the
// kind of CPU to a name, as this file is compiled once for each.
const SimSignature FOR_CODE(sim_rare_integer_signatures)[] = {
    SIGNATURE(ADD, WORDS | LONGS, "t=tt", with_carry, .required = PTX_MOD(CC)),
    SIGNATURE(SUB, WORDS | LONGS, "t=tt", with_carry, .required = PTX_MOD(CC)),
    SIGNATURE(MAD, WORDS | LONGS, "t=ttt", with_carry, .required = PTX_MOD(CC),
              .optional = EITHER_HALF),
    SIGNATURE(ADDC, WORDS | LONGS, "t=tt", with_carry, .optional = PTX_MOD(CC)),
    SIGNATURE(SUBC, WORDS | LONGS, "t=tt", with_carry, .optional = PTX_MOD(CC)),
    SIGNATURE(MADC, WORDS | LONGS, "t=ttt", with_carry, .optional = PTX_MOD(CC) | EITHER_HALF),
    SIGNATURE(MUL24, WORDS, "t=tt", mul24, .optional = EITHER_HALF),
    SIGNATURE(MAD24, WORDS, "t=ttt", mad24, .optional = EITHER_HALF),
    SIGNATURE(SAD, WORDS, "t=ttt", sad),
    SIGNATURE(DP4A, WORDS, "t=ttt", dp4a, .source_types = WORDS),
    SIGNATURE(DP2A, WORDS, "t=ttt", dp2a, .source_types = WORDS, .optional = EITHER_HALF),
    SIGNATURE(BFIND, WORDS, "u=t", bfind_32, .optional = PTX_MOD(SHIFTAMT)),
    SIGNATURE(BFIND, LONGS, "u=t", bfind_64, .optional = PTX_MOD(SHIFTAMT)),
    SIGNATURE(FNS, TYPE(B32), "t=ttt", fns),
    SIGNATURE(LOP3, TYPE(B32), "t=tttt", lop3),
    SIGNATURE(BMSK, TYPE(B32), "t=tt", bmsk, .optional = EXCESS),
    SIGNATURE(SZEXT, WORDS, "t=tt", szext, .optional = EXCESS),
    SIGNATURE(ADD, TYPE(S32), "t=tt", add_saturated, .required = PTX_MOD(SAT)),
    SIGNATURE(SUB, TYPE(S32), "t=tt", sub_saturated, .required = PTX_MOD(SAT)),
    SIGNATURE(CNOT, TYPE(B32), "t=t", cnot_32),
    SIGNATURE(CNOT, TYPE(B64), "t=t", cnot_64),
    SIGNATURE(ADD, PAIRS, "t=tt", itemwise),
    SIGNATURE(MIN, PAIRS | TYPE(S32), "t=tt", itemwise, .optional = PTX_MOD(RELU)),
    SIGNATURE(MAX, PAIRS | TYPE(S32), "t=tt", itemwise, .optional = PTX_MOD(RELU)),
    SIGNATURE(VABSDIFF2, TYPE(U32), "t=ttt", vabsdiff2, .source_types = TYPE(U32),
              .optional = PTX_MOD(ADD)),
    SIGNATURE(VABSDIFF4, TYPE(U32), "t=ttt", vabsdiff4, .source_types = TYPE(U32),
              .optional = PTX_MOD(ADD)),
    {0},
};
