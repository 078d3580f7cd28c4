// The integer instructions behind CUDA's intrinsics, and arithmetic with a carry.
#include "sim/ops/lanes.h"

#include <stdlib.h>

static bool carry_through(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const PtxInstruction *source = op->source;
    PtxOpcode opcode = source->opcode;
    int bits = 8 * ptx_type_bytes(source->type);
    bool takes = opcode == PTX_ADDC || opcode == PTX_SUBC || opcode == PTX_MADC;
    uint64_t in[3][WARP_SIZE], result[WARP_SIZE] = {0}, all = ~(uint64_t)0 >> (64 - bits);
    for (int i = 0; i < op->in_count; i++) {
        read_wide(warp, op->in[i], in[i]);
        extend(in[i], source->type);
    }
    FOR_LANES (i, lanes) {
        __uint128_t a = in[0][i], b = in[1][i], carry = takes && warp->carry >> i & 1;
        if (op->in_count == 3) {
            a = ptx_type_is_signed(source->type)
                    ? (__uint128_t)((__int128_t)(int64_t)a * (int64_t)b)
                    : a * b;
            a >>= source->modifiers & PTX_MOD(HI) ? bits : 0;
            b = in[2][i];
        }
        __uint128_t sum = opcode == PTX_SUB || opcode == PTX_SUBC ? (a & all) - (b & all) - carry
                                                                  : (a & all) + (b & all) + carry;
        result[i] = (uint64_t)sum;
        if (source->modifiers & PTX_MOD(CC))
            warp->carry = (warp->carry & ~(1U << i)) | (SimLanes)(sum >> bits & 1) << i;
    }
    return keep_wide(warp, op->out[0], result, lanes);
}

// The low bits of a word, extended by their sign or with zeros.
static inline int64_t field(uint32_t word, uint32_t bits, bool is_signed) {
    uint64_t top = bits ? (uint64_t)1 << (bits - 1) : 0, kept = word & (bits ? 2 * top - 1 : 0);
    return is_signed ? (int64_t)(kept ^ top) - (int64_t)top : (int64_t)kept;
}

static inline bool is_signed(const SimOp *op) {
    return ptx_type_is_signed(op->source->type);
}

static inline uint32_t product24(const SimOp *op, uint32_t a, uint32_t b) {
    int64_t product = field(a, 24, is_signed(op)) * field(b, 24, is_signed(op));
    return (uint32_t)(op->source->modifiers & PTX_MOD(HI) ? product >> 16 : product);
}

// The dot product of dp2a and dp4a: `count` equal parts of a, times `count` bytes of b.
static inline uint32_t dot(const SimOp *op, uint32_t a, uint32_t b, uint32_t count) {
    int64_t sum = 0;
    b >>= op->source->modifiers & PTX_MOD(HI) ? 16 : 0;
    for (uint32_t i = 0; i < count; i++)
        sum += field(a >> 32 / count * i, 32 / count, is_signed(op)) *
               field(b >> 8 * i, 8, ptx_type_is_signed(op->source->source_type));
    return (uint32_t)sum;
}

static inline uint32_t find_top_bit(const SimOp *op, uint64_t a, int bits) {
    a = is_signed(op) && a >> (bits - 1) ? ~a << (64 - bits) >> (64 - bits) : a;
    int top = a ? 63 - __builtin_clzll(a) : -1;
    return (uint32_t)(a && op->source->modifiers & PTX_MOD(SHIFTAMT) ? bits - 1 - top : top);
}

// The place of the nth set bit, counted up or down from `base`.
static inline uint32_t find_nth_bit(uint32_t mask, uint32_t base, int32_t nth) {
    if (nth == 0)
        return base < 32 && mask >> base & 1 ? base : ~0U;
    for (int64_t left = llabs(nth); base<32; base += nth> 0 ? 1 : ~0U)
        if (mask >> base & 1 && --left == 0)
            return base;
    return ~0U;
}

static inline uint32_t look_up(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    uint32_t result = 0;
    for (int i = 0; i < 8; i++)
        result |= table >> i & 1 ? (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c) : 0;
    return result;
}

static inline uint32_t amount(const SimOp *op, uint32_t count) {
    return op->source->modifiers & PTX_MOD(WRAP) ? count & 31 : MIN(count, 32);
}

// A minimum, maximum or sum of signed words, or of two pairs of 16 bits.
static inline uint32_t combine_items(const SimOp *op, uint32_t a, uint32_t b) {
    const PtxInstruction *source = op->source;
    PtxType item = ptx_type_item(source->type);
    uint32_t bits = item == PTX_S32 ? 32 : 16, result = 0;
    for (uint32_t shift = 0; shift < 32; shift += bits) {
        int64_t x = field(a >> shift, bits, item != PTX_U16),
                y = field(b >> shift, bits, item != PTX_U16);
        int64_t one = source->opcode == PTX_ADD   ? x + y
                      : source->opcode == PTX_MIN ? MIN(x, y)
                                                  : MAX(x, y);
        result |= (uint32_t)field((uint32_t)(source->modifiers & PTX_MOD(RELU) ? MAX(one, 0) : one),
                                  bits, false)
                  << shift;
    }
    return result;
}

// The absolute differences of unsigned items: side by side, or with .add their sum and `c`.
static inline uint32_t differences(const SimOp *op, uint32_t a, uint32_t b, uint32_t c,
                                   uint32_t bits) {
    bool adds = op->source->modifiers & PTX_MOD(ADD);
    uint32_t result = adds ? c : 0;
    for (uint32_t shift = 0; shift < 32; shift += bits)
        result += (uint32_t)llabs(field(a >> shift, bits, false) - field(b >> shift, bits, false))
                  << (adds ? 0 : shift);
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
#define HALVES (PTX_MOD(LO) | PTX_MOD(HI))
#define EXCESS (PTX_MOD(WRAP) | PTX_MOD(CLAMP))

const SimSignature FOR_CODE(sim_rare_integer_signatures)[] = {
    {PTX_ADD, WORDS | LONGS, "t=tt", carry_through, PTX_MOD(CC)},
    {PTX_SUB, WORDS | LONGS, "t=tt", carry_through, PTX_MOD(CC)},
    {PTX_MAD, WORDS | LONGS, "t=ttt", carry_through, PTX_MOD(CC), HALVES},
    {PTX_ADDC, WORDS | LONGS, "t=tt", carry_through, 0, PTX_MOD(CC)},
    {PTX_SUBC, WORDS | LONGS, "t=tt", carry_through, 0, PTX_MOD(CC)},
    {PTX_MADC, WORDS | LONGS, "t=ttt", carry_through, 0, PTX_MOD(CC) | HALVES},
    {PTX_MUL24, WORDS, "t=tt", mul24, 0, HALVES},
    {PTX_MAD24, WORDS, "t=ttt", mad24, 0, HALVES},
    {PTX_SAD, WORDS, "t=ttt", sad},
    {PTX_DP4A, WORDS, "t=ttt", dp4a, .source_types = WORDS},
    {PTX_DP2A, WORDS, "t=ttt", dp2a, 0, HALVES, WORDS},
    {PTX_BFIND, WORDS, "u=t", bfind_32, 0, PTX_MOD(SHIFTAMT)},
    {PTX_BFIND, LONGS, "u=t", bfind_64, 0, PTX_MOD(SHIFTAMT)},
    {PTX_FNS, TYPE(B32), "t=ttt", fns},
    {PTX_LOP3, TYPE(B32), "t=tttt", lop3},
    {PTX_BMSK, TYPE(B32), "t=tt", bmsk, 0, EXCESS},
    {PTX_SZEXT, WORDS, "t=tt", szext, 0, EXCESS},
    {PTX_ADD, TYPE(S32), "t=tt", add_saturated, PTX_MOD(SAT)},
    {PTX_SUB, TYPE(S32), "t=tt", sub_saturated, PTX_MOD(SAT)},
    {PTX_CNOT, TYPE(B32), "t=t", cnot_32},
    {PTX_CNOT, TYPE(B64), "t=t", cnot_64},
    {PTX_ADD, PAIRS, "t=tt", itemwise},
    {PTX_MIN, PAIRS | TYPE(S32), "t=tt", itemwise, 0, PTX_MOD(RELU)},
    {PTX_MAX, PAIRS | TYPE(S32), "t=tt", itemwise, 0, PTX_MOD(RELU)},
    {PTX_VABSDIFF2, TYPE(U32), "t=ttt", vabsdiff2, 0, PTX_MOD(ADD), TYPE(U32)},
    {PTX_VABSDIFF4, TYPE(U32), "t=ttt", vabsdiff4, 0, PTX_MOD(ADD), TYPE(U32)},
    {0},
};
