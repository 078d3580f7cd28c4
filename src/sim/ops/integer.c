// Integer arithmetic, logic and moves. Arithmetic is done in unsigned types wherever it can be,
// since C lets only those overflow.
//
// A *step* is the function that carries out an instruction for a warp. Most are one expression in a
// lane's inputs a, b, c and d. LANEWISE(name, type, expression) defines such a step. LANEWISE_MIXED
// has four types in place of the one: those of the result, of a, of b, and of both c and d.
//
// A *signature* gives the step for an opcode, some types and a *shape* of operands, such as "t=tt".
// Results come before the `=`; t has the instruction's type, w is twice as wide, u has 32 bits, and
// k is a list of parts. Steps come in families: a macro defines a family's steps for one width or
// type, and the macro after it makes their signatures.
#include "sim/ops/lanes.h"

// These steps are the same for signed and unsigned types. The 32-bit ones also serve 16-bit
// types, whose readers ignore the upper half.
#define SIGNLESS(bits, Bits)                                                                       \
    LANEWISE(mov_##bits, Bits, a)                                                                  \
    LANEWISE(add_##bits, Bits, a + b)                                                              \
    LANEWISE(sub_##bits, Bits, a - b)                                                              \
    LANEWISE(neg_##bits, Bits, 0 - a)                                                              \
    LANEWISE(mul_##bits, Bits, (a * b))                                                            \
    LANEWISE(mad_##bits, Bits, (a * b + c))                                                        \
    LANEWISE(and_##bits, Bits, (a & b))                                                            \
    LANEWISE(or_##bits, Bits, a | b)                                                               \
    LANEWISE(xor_##bits, Bits, a ^ b)                                                              \
    LANEWISE(not_##bits, Bits, ~a)                                                                 \
    LANEWISE_MIXED(shl_##bits, Bits, Bits, uint32_t, Bits, b < (bits) ? a << b : 0)
SIGNLESS(32, uint32_t)
SIGNLESS(64, uint64_t)

// clang-format off
#define SIGNLESS_SIGNATURES(bits, types)                                                           \
    SIGNATURE(ADD, types, "t=tt", add_##bits),                                                     \
    SIGNATURE(SUB, types, "t=tt", sub_##bits),                                                     \
    SIGNATURE(NEG, types, "t=t", neg_##bits),                                                      \
    SIGNATURE(MUL, types, "t=tt", mul_##bits, .required = PTX_MOD(LO)),                            \
    SIGNATURE(MAD, types, "t=ttt", mad_##bits, .required = PTX_MOD(LO)),                           \
    SIGNATURE(AND, types, "t=tt", and_##bits),                                                     \
    SIGNATURE(OR, types, "t=tt", or_##bits),                                                       \
    SIGNATURE(XOR, types, "t=tt", xor_##bits),                                                     \
    SIGNATURE(NOT, types, "t=t", not_##bits),                                                      \
    SIGNATURE(SHL, types, "t=tu", shl_##bits)
// clang-format on

// PTX leaves division by zero unspecified. An H200 gives all ones, for a remainder too. A 32-bit
// quotient is exact in double precision, where the CPU has vector division. These two have no
// branches, so they vectorise.
static inline uint32_t divide_u32(uint32_t a, uint32_t b) {
    uint32_t if_zero = (uint32_t)mask_if(b == 0);
    uint32_t divisor = b | (if_zero & 1);
    return (uint32_t)((double)a / (double)divisor) | if_zero;
}

static inline uint32_t divide_s32(int32_t a, int32_t b) {
    bool is_awkward = (uint32_t)b + 1 <= 1; // b is 0, or it is -1, which can overflow
    uint32_t quotient = (uint32_t)(int32_t)((double)a / (double)(is_awkward ? 1 : b));
    uint32_t unless_zero = b == -1 ? 0 - quotient : quotient;
    return b == 0 ? ~0U : unless_zero;
}

static inline uint64_t divide_u64(uint64_t a, uint64_t b) {
    return b ? a / b : ~(uint64_t)0;
}

static inline uint64_t divide_s64(int64_t a, int64_t b) {
    if (b == 0)
        return ~(uint64_t)0;
    return b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b);
}

// These steps depend on signedness. A register of type `Bits` is read as `Type`, and `Product` is
// an integer of twice that width. A right shift by the whole width or more leaves only the sign.
#define SIGN_AWARE(name, bits, Bits, Type, Product, divide)                                        \
    LANEWISE(min_##name, Bits, MIN((Type)a, (Type)b))                                              \
    LANEWISE(max_##name, Bits, MAX((Type)a, (Type)b))                                              \
    LANEWISE(div_##name, Bits, divide((Type)a, (Type)b))                                           \
    LANEWISE(rem_##name, Bits, (Type)b ? a - b *divide((Type)a, (Type)b) : ~(Bits)0)               \
    LANEWISE(mulhi_##name, Bits, ((Product)(Type)a * (Type)b) >> (bits))                           \
    LANEWISE(madhi_##name, Bits, (Bits)((Product)(Type)a * (Type)b >> (bits)) + c)                 \
    LANEWISE_MIXED(shr_##name, Bits, Bits, uint32_t, Bits,                                         \
                   b < (bits) ? (Type)a >> b : (Type)a >> ((bits)-1) >> 1)
SIGN_AWARE(u16, 16, uint32_t, uint16_t, uint32_t, divide_u32)
SIGN_AWARE(s16, 16, uint32_t, int16_t, int32_t, divide_s32)
SIGN_AWARE(u32, 32, uint32_t, uint32_t, uint64_t, divide_u32)
SIGN_AWARE(s32, 32, uint32_t, int32_t, int64_t, divide_s32)
SIGN_AWARE(u64, 64, uint64_t, uint64_t, __uint128_t, divide_u64)
SIGN_AWARE(s64, 64, uint64_t, int64_t, __int128_t, divide_s64)

// clang-format off
#define SIGN_AWARE_SIGNATURES(name, types)                                                         \
    SIGNATURE(MIN, types, "t=tt", min_##name),                                                     \
    SIGNATURE(MAX, types, "t=tt", max_##name),                                                     \
    SIGNATURE(DIV, types, "t=tt", div_##name),                                                     \
    SIGNATURE(REM, types, "t=tt", rem_##name),                                                     \
    SIGNATURE(MUL, types, "t=tt", mulhi_##name, .required = PTX_MOD(HI)),                          \
    SIGNATURE(MAD, types, "t=ttt", madhi_##name, .required = PTX_MOD(HI)),                         \
    SIGNATURE(SHR, types, "t=tu", shr_##name)
// clang-format on

// These steps multiply two values of `Type`, and keep the whole product.
#define WIDENING(name, Out, Type, Product)                                                         \
    LANEWISE_MIXED(mulwide_##name, Out, uint32_t, uint32_t, Out, ((Product)(Type)a * (Type)b))     \
    LANEWISE_MIXED(madwide_##name, Out, uint32_t, uint32_t, Out,                                   \
                   (Out)((Product)(Type)a * (Type)b) + c)
WIDENING(u16, uint32_t, uint16_t, uint32_t)
WIDENING(s16, uint32_t, int16_t, int32_t)
WIDENING(u32, uint64_t, uint32_t, uint64_t)
WIDENING(s32, uint64_t, int32_t, int64_t)

// clang-format off
#define WIDENING_SIGNATURES(name, types)                                                           \
    SIGNATURE(MUL, types, "w=tt", mulwide_##name, .required = PTX_MOD(WIDE)),                      \
    SIGNATURE(MAD, types, "w=ttw", madwide_##name, .required = PTX_MOD(WIDE))
// clang-format on

LANEWISE(abs_s16, uint32_t, (int16_t)a < 0 ? 0 - a : a)
LANEWISE(abs_s32, uint32_t, (int32_t)a < 0 ? 0 - a : a)
LANEWISE(abs_s64, uint64_t, (int64_t)a < 0 ? 0 - a : a)

// Swaps neighbouring bits, then pairs, then nibbles, and last reverses the bytes.
static inline uint64_t reverse_bits(uint64_t bits) {
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(bits);
}

// Returns a mask of the lowest `count` bits. `count` may be 64 or more.
static inline uint64_t low_ones(uint32_t count) {
    return count < 64 ? ((uint64_t)1 << count) - 1 : ~(uint64_t)0;
}

// Returns the field of `length` bits from `start` on, of a value that is `bits` wide. It is
// extended by its own top bit or with zeros. As in insert_field, only a byte of each of those
// numbers counts.
static inline uint64_t extract_field(uint64_t a, uint32_t start, uint32_t length, uint32_t bits,
                                     bool is_signed) {
    start &= 0xff;
    length &= 0xff;
    uint64_t kept = start < bits ? low_ones(MIN(length, bits - start)) : 0;
    bool is_negative = is_signed && length && a >> MIN(start + length - 1, bits - 1) & 1;
    return (a >> (start & 63) & kept) | (is_negative ? ~kept : 0);
}

// Returns `into`, with its `length` bits from `start` on replaced by the lowest bits of `field`.
static inline uint64_t insert_field(uint64_t field, uint64_t into, uint32_t start,
                                    uint32_t length) {
    start &= 0xff;
    uint64_t kept = start < 64 ? low_ones(length & 0xff) << start : 0;
    return (into & ~kept) | (field << (start & 63) & kept);
}

// Each of the four lowest nibbles of `choices` picks one of the eight bytes of a and b. If the
// nibble's top bit is set, that byte's sign is taken in its place.
static inline uint32_t permute_bytes(uint32_t a, uint32_t b, uint32_t choices) {
    uint32_t result = 0;
    for (int i = 0; i < 4; i++) {
        uint32_t choice = choices >> 4 * i;
        uint32_t byte = (choice & 4 ? b : a) >> 8 * (choice & 3) & 0xff;
        result |= (choice & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

// These steps count ones and leading zeros, reverse bits, and extract and insert fields.
#define BIT_FIELDS(bits, Bits)                                                                     \
    LANEWISE_MIXED(popc_##bits, uint32_t, Bits, Bits, Bits, __builtin_popcountll(a))               \
    LANEWISE_MIXED(clz_##bits, uint32_t, Bits, Bits, Bits,                                         \
                   (a ? __builtin_clzll(a) : 64) - 64 + (bits))                                    \
    LANEWISE(brev_##bits, Bits, reverse_bits(a) >> (64 - (bits)))                                  \
    LANEWISE_MIXED(bfe_u##bits, Bits, Bits, uint32_t, uint32_t,                                    \
                   extract_field(a, b, c, bits, false))                                            \
    LANEWISE_MIXED(bfe_s##bits, Bits, Bits, uint32_t, uint32_t,                                    \
                   extract_field(a, b, c, bits, true))                                             \
    LANEWISE_MIXED(bfi_##bits, Bits, Bits, Bits, uint32_t, insert_field(a, b, c, d))
BIT_FIELDS(32, uint32_t)
BIT_FIELDS(64, uint64_t)

// clang-format off
#define BIT_FIELD_SIGNATURES(bits)                                                                 \
    SIGNATURE(POPC, TYPE(B##bits), "u=t", popc_##bits),                                            \
    SIGNATURE(CLZ, TYPE(B##bits), "u=t", clz_##bits),                                              \
    SIGNATURE(BREV, TYPE(B##bits), "t=t", brev_##bits),                                            \
    SIGNATURE(BFE, TYPE(U##bits), "t=tuu", bfe_u##bits),                                           \
    SIGNATURE(BFE, TYPE(S##bits), "t=tuu", bfe_s##bits),                                           \
    SIGNATURE(BFI, TYPE(B##bits), "t=ttuu", bfi_##bits)
// clang-format on

LANEWISE(prmt, uint32_t, permute_bytes(a, b, c))

// A funnel shift joins b and a into 64 bits, shifts those, and keeps one half.
LANEWISE(shf_left_wrap, uint32_t, ((uint64_t)b << 32 | a) << (c & 31) >> 32)
LANEWISE(shf_left_clamp, uint32_t, ((uint64_t)b << 32 | a) << MIN(c, 32) >> 32)
LANEWISE(shf_right_wrap, uint32_t, ((uint64_t)b << 32 | a) >> (c & 31))
LANEWISE(shf_right_clamp, uint32_t, ((uint64_t)b << 32 | a) >> MIN(c, 32))

// These convert a shared, local or parameter address to a generic one, and back. SIM_WINDOW is the
// bit that marks such a generic address.
LANEWISE(enter_window, uint64_t, a | SIM_WINDOW)
LANEWISE(leave_window, uint64_t, a & ~SIM_WINDOW)

// Joins two or four inputs into one value, with the first in the lowest bits.
static bool pack(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint32_t bits = 8 * (uint32_t)ptx_type_bytes(op->source->type) / op->in_count;
    uint64_t whole[WARP_SIZE] = {0};
    uint64_t part[WARP_SIZE];
    for (uint32_t item = 0; item < op->in_count; item++) {
        read_wide(warp, op->in[item], part);
        for (int i = 0; i < WARP_SIZE; i++)
            whole[i] |= (part[i] & low_ones(bits)) << item * bits;
    }
    return keep_wide(warp, op->out[0], whole, lanes);
}

// Splits a value into two or four results, with the lowest bits in the first.
static bool unpack(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint32_t bits = 8 * (uint32_t)ptx_type_bytes(op->source->type) / op->out_count;
    uint64_t whole[WARP_SIZE];
    uint64_t part[WARP_SIZE];
    read_wide(warp, op->in[0], whole);
    for (uint32_t item = 0; item < op->out_count; item++) {
        for (int i = 0; i < WARP_SIZE; i++)
            part[i] = whole[i] >> item * bits;
        keep_wide(warp, op->out[item], part, lanes);
    }
    return true;
}

#define WINDOWS (PTX_MOD(SHARED) | PTX_MOD(LOCAL) | PTX_MOD(PARAM))

// FOR_CODE adds the kind of CPU to a name, as this file is compiled once for each.
const SimSignature FOR_CODE(sim_integer_signatures)[] = {
    SIGNATURE(MOV, INTS_OF(16) | ANY_32, "t=t", mov_32),
    SIGNATURE(MOV, ANY_64, "t=t", mov_64),
    SIGNATURE(MOV, INTS, "t=k", pack),
    SIGNATURE(MOV, INTS, "k=t", unpack),
    SIGNLESS_SIGNATURES(32, INTS_OF(16) | INTS_OF(32)),
    SIGNLESS_SIGNATURES(64, INTS_OF(64)),
    SIGN_AWARE_SIGNATURES(u16, TYPE(U16) | TYPE(B16)),
    SIGN_AWARE_SIGNATURES(u32, TYPE(U32) | TYPE(B32)),
    SIGN_AWARE_SIGNATURES(u64, TYPE(U64) | TYPE(B64)),
    SIGN_AWARE_SIGNATURES(s16, TYPE(S16)),
    SIGN_AWARE_SIGNATURES(s32, TYPE(S32)),
    SIGN_AWARE_SIGNATURES(s64, TYPE(S64)),
    WIDENING_SIGNATURES(u16, TYPE(U16)),
    WIDENING_SIGNATURES(s16, TYPE(S16)),
    WIDENING_SIGNATURES(u32, TYPE(U32)),
    WIDENING_SIGNATURES(s32, TYPE(S32)),
    SIGNATURE(ABS, TYPE(S16), "t=t", abs_s16),
    SIGNATURE(ABS, TYPE(S32), "t=t", abs_s32),
    SIGNATURE(ABS, TYPE(S64), "t=t", abs_s64),
    BIT_FIELD_SIGNATURES(32),
    BIT_FIELD_SIGNATURES(64),
    SIGNATURE(PRMT, TYPE(B32), "t=ttt", prmt),
    SIGNATURE(SHF, TYPE(B32), "t=ttu", shf_left_wrap, .required = PTX_MOD(L) | PTX_MOD(WRAP)),
    SIGNATURE(SHF, TYPE(B32), "t=ttu", shf_left_clamp, .required = PTX_MOD(L) | PTX_MOD(CLAMP)),
    SIGNATURE(SHF, TYPE(B32), "t=ttu", shf_right_wrap, .required = PTX_MOD(R) | PTX_MOD(WRAP)),
    SIGNATURE(SHF, TYPE(B32), "t=ttu", shf_right_clamp, .required = PTX_MOD(R) | PTX_MOD(CLAMP)),
    SIGNATURE(CVTA, TYPE(U64), "t=t", mov_64, .required = PTX_MOD(GLOBAL), .optional = PTX_MOD(TO)),
    SIGNATURE(CVTA, TYPE(U64), "t=t", mov_64, .required = PTX_MOD(CONST), .optional = PTX_MOD(TO)),
    SIGNATURE(CVTA, TYPE(U64), "t=t", leave_window, .required = PTX_MOD(TO), .optional = WINDOWS),
    SIGNATURE(CVTA, TYPE(U64), "t=t", enter_window, .optional = WINDOWS),
    {0},
};
