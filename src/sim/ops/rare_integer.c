// The integer instructions behind CUDA's intrinsics, and arithmetic with a carry.
#include "sim/ops/lanes.h"

#include <stdlib.h>

static bool carry_through(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const PtxInstruction *source = op->source;
    PtxOpcode opcode = source->opcode;
    int bits = 8 * ptx_type_bytes(source->type);
    bool takes = opcode == PTX_ADDC || opcode == PTX_SUBC || opcode == PTX_MADC;
    uint64_t in[3][WARP_SIZE];
    uint64_t result[WARP_SIZE] = {0};
    uint64_t all = ~(uint64_t)0 >> (64 - bits);
    for (int i = 0; i < op->in_count; i++) {
        read_wide(warp, op->in[i], in[i]);
        extend(in[i], source->type);
    }
    FOR_LANES (i, lanes) {
        __uint128_t a = in[0][i];
        __uint128_t b = in[1][i];
        __uint128_t carry = takes && warp->carry >> i & 1;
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
    uint64_t top = bits ? (uint64_t)1 << (bits - 1) : 0;
    uint64_t kept = word & (bits ? 2 * top - 1 : 0);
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
    uint32_t bits = item == PTX_S32 ? 32 : 16;
    uint32_t result = 0;
    for (uint32_t shift = 0; shift < 32; shift += bits) {
        int64_t x = field(a >> shift, bits, item != PTX_U16);
        int64_t y = field(b >> shift, bits, item != PTX_U16);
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
    {.opcode = PTX_ADD,
     .types = WORDS | LONGS,
     .shape = "t=tt",
     .step = carry_through,
     .required = PTX_MOD(CC)},
    {.opcode = PTX_SUB,
     .types = WORDS | LONGS,
     .shape = "t=tt",
     .step = carry_through,
     .required = PTX_MOD(CC)},
    {.opcode = PTX_MAD,
     .types = WORDS | LONGS,
     .shape = "t=ttt",
     .step = carry_through,
     .required = PTX_MOD(CC),
     .optional = HALVES},
    {.opcode = PTX_ADDC,
     .types = WORDS | LONGS,
     .shape = "t=tt",
     .step = carry_through,
     .required = 0,
     .optional = PTX_MOD(CC)},
    {.opcode = PTX_SUBC,
     .types = WORDS | LONGS,
     .shape = "t=tt",
     .step = carry_through,
     .required = 0,
     .optional = PTX_MOD(CC)},
    {
        .opcode = PTX_MADC,
        .types = WORDS | LONGS,
        .shape = "t=ttt",
        .step = carry_through,
        .required = 0,
        .optional = PTX_MOD(CC) | HALVES,
    },
    {.opcode = PTX_MUL24,
     .types = WORDS,
     .shape = "t=tt",
     .step = mul24,
     .required = 0,
     .optional = HALVES},
    {.opcode = PTX_MAD24,
     .types = WORDS,
     .shape = "t=ttt",
     .step = mad24,
     .required = 0,
     .optional = HALVES},
    {.opcode = PTX_SAD, .types = WORDS, .shape = "t=ttt", .step = sad},
    {.opcode = PTX_DP4A, .types = WORDS, .shape = "t=ttt", .step = dp4a, .source_types = WORDS},
    {.opcode = PTX_DP2A,
     .types = WORDS,
     .shape = "t=ttt",
     .step = dp2a,
     .required = 0,
     .optional = HALVES,
     .source_types = WORDS},
    {.opcode = PTX_BFIND,
     .types = WORDS,
     .shape = "u=t",
     .step = bfind_32,
     .required = 0,
     .optional = PTX_MOD(SHIFTAMT)},
    {.opcode = PTX_BFIND,
     .types = LONGS,
     .shape = "u=t",
     .step = bfind_64,
     .required = 0,
     .optional = PTX_MOD(SHIFTAMT)},
    {.opcode = PTX_FNS, .types = TYPE(B32), .shape = "t=ttt", .step = fns},
    {.opcode = PTX_LOP3, .types = TYPE(B32), .shape = "t=tttt", .step = lop3},
    {.opcode = PTX_BMSK,
     .types = TYPE(B32),
     .shape = "t=tt",
     .step = bmsk,
     .required = 0,
     .optional = EXCESS},
    {.opcode = PTX_SZEXT,
     .types = WORDS,
     .shape = "t=tt",
     .step = szext,
     .required = 0,
     .optional = EXCESS},
    {.opcode = PTX_ADD,
     .types = TYPE(S32),
     .shape = "t=tt",
     .step = add_saturated,
     .required = PTX_MOD(SAT)},
    {.opcode = PTX_SUB,
     .types = TYPE(S32),
     .shape = "t=tt",
     .step = sub_saturated,
     .required = PTX_MOD(SAT)},
    {.opcode = PTX_CNOT, .types = TYPE(B32), .shape = "t=t", .step = cnot_32},
    {.opcode = PTX_CNOT, .types = TYPE(B64), .shape = "t=t", .step = cnot_64},
    {.opcode = PTX_ADD, .types = PAIRS, .shape = "t=tt", .step = itemwise},
    {.opcode = PTX_MIN,
     .types = PAIRS | TYPE(S32),
     .shape = "t=tt",
     .step = itemwise,
     .required = 0,
     .optional = PTX_MOD(RELU)},
    {.opcode = PTX_MAX,
     .types = PAIRS | TYPE(S32),
     .shape = "t=tt",
     .step = itemwise,
     .required = 0,
     .optional = PTX_MOD(RELU)},
    {
        .opcode = PTX_VABSDIFF2,
        .types = TYPE(U32),
        .shape = "t=ttt",
        .step = vabsdiff2,
        .required = 0,
        .optional = PTX_MOD(ADD),
        .source_types = TYPE(U32),
    },
    {
        .opcode = PTX_VABSDIFF4,
        .types = TYPE(U32),
        .shape = "t=ttt",
        .step = vabsdiff4,
        .required = 0,
        .optional = PTX_MOD(ADD),
        .source_types = TYPE(U32),
    },
    {0},
};
