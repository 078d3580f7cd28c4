// Integer arithmetic, logic and moves.
#include "sim/ops/lanes.h"

// Operations that are the same for signed and unsigned types. The 32-bit ones also serve 16-bit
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
#define SIGNLESS_SIGNATURES(bits, types)                                                                \
    {PTX_ADD, types, "t=tt", add_##bits},                                                          \
    {PTX_SUB, types, "t=tt", sub_##bits},                                                          \
    {PTX_NEG, types, "t=t", neg_##bits},                                                           \
    {PTX_MUL, types, "t=tt", mul_##bits, PTX_MOD(LO)},                                             \
    {PTX_MAD, types, "t=ttt", mad_##bits, PTX_MOD(LO)},                                            \
    {PTX_AND, types, "t=tt", and_##bits},                                                          \
    {PTX_OR, types, "t=tt", or_##bits},                                                            \
    {PTX_XOR, types, "t=tt", xor_##bits},                                                          \
    {PTX_NOT, types, "t=t", not_##bits},                                                           \
    {PTX_SHL, types, "t=tu", shl_##bits}
// clang-format on

// PTX leaves division by zero unspecified; here it gives all ones. A 32-bit quotient is exact in
// double precision, where the CPU has vector division.
static inline uint32_t divide_u32(uint32_t a, uint32_t b) {
    return (uint32_t)((double)a / (double)(b | (b == 0))) | (0U - (b == 0));
}

static inline uint32_t divide_s32(int32_t a, int32_t b) {
    bool awkward = (uint32_t)b + 1 <= 1; // 0, or -1, which can overflow
    uint32_t quotient = (uint32_t)(int32_t)((double)a / (double)(awkward ? 1 : b));
    return b == 0 ? ~0U : b == -1 ? 0 - quotient : quotient;
}

static inline uint64_t divide_u64(uint64_t a, uint64_t b) {
    return b ? a / b : ~(uint64_t)0;
}

static inline uint64_t divide_s64(int64_t a, int64_t b) {
    return b == 0 ? ~(uint64_t)0 : b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b);
}

// Operations that depend on signedness. A register of type `Bits` is read as `Type`, and `Double`
// is wide enough for a product.
#define SIGNED(name, bits, Bits, Type, Double, divide)                                             \
    LANEWISE(min_##name, Bits, MIN((Type)a, (Type)b))                                              \
    LANEWISE(max_##name, Bits, MAX((Type)a, (Type)b))                                              \
    LANEWISE(div_##name, Bits, divide((Type)a, (Type)b))                                           \
    LANEWISE(rem_##name, Bits, a - b * divide((Type)a, (Type)b))                                   \
    LANEWISE(mulhi_##name, Bits, (Double)(Type)a *(Type)b >> (bits))                               \
    LANEWISE(madhi_##name, Bits, (Bits)((Double)(Type)a * (Type)b >> (bits)) + c)                  \
    LANEWISE_MIXED(shr_##name, Bits, Bits, uint32_t, Bits,                                         \
                   b < (bits) ? (Type)a >> b : (Type)a >> ((bits)-1) >> 1)
SIGNED(u16, 16, uint32_t, uint16_t, uint32_t, divide_u32)
SIGNED(s16, 16, uint32_t, int16_t, int32_t, divide_s32)
SIGNED(u32, 32, uint32_t, uint32_t, uint64_t, divide_u32)
SIGNED(s32, 32, uint32_t, int32_t, int64_t, divide_s32)
SIGNED(u64, 64, uint64_t, uint64_t, __uint128_t, divide_u64)
SIGNED(s64, 64, uint64_t, int64_t, __int128_t, divide_s64)

// clang-format off
#define SIGNED_SIGNATURES(name, types)                                                                  \
    {PTX_MIN, types, "t=tt", min_##name},                                                          \
    {PTX_MAX, types, "t=tt", max_##name},                                                          \
    {PTX_DIV, types, "t=tt", div_##name},                                                          \
    {PTX_REM, types, "t=tt", rem_##name},                                                          \
    {PTX_MUL, types, "t=tt", mulhi_##name, PTX_MOD(HI)},                                           \
    {PTX_MAD, types, "t=ttt", madhi_##name, PTX_MOD(HI)},                                          \
    {PTX_SHR, types, "t=tu", shr_##name}
// clang-format on

#define WIDENING(name, Out, Type, Double)                                                          \
    LANEWISE_MIXED(mulwide_##name, Out, uint32_t, uint32_t, Out, (Double)(Type)a *(Type)b)         \
    LANEWISE_MIXED(madwide_##name, Out, uint32_t, uint32_t, Out,                                   \
                   (Out)((Double)(Type)a * (Type)b) + c)
WIDENING(u16, uint32_t, uint16_t, uint32_t)
WIDENING(s16, uint32_t, int16_t, int32_t)
WIDENING(u32, uint64_t, uint32_t, uint64_t)
WIDENING(s32, uint64_t, int32_t, int64_t)

// clang-format off
#define WIDENING_SIGNATURES(name, types)                                                                \
    {PTX_MUL, types, "w=tt", mulwide_##name, PTX_MOD(WIDE)},                                       \
    {PTX_MAD, types, "w=ttw", madwide_##name, PTX_MOD(WIDE)}
// clang-format on

LANEWISE(abs_s16, uint32_t, (int16_t)a < 0 ? 0 - a : a)
LANEWISE(abs_s32, uint32_t, (int32_t)a < 0 ? 0 - a : a)
LANEWISE(abs_s64, uint64_t, (int64_t)a < 0 ? 0 - a : a)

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

static inline uint64_t extract_field(uint64_t a, uint32_t start, uint32_t length, uint32_t bits,
                                     bool is_signed) {
    start &= 0xff;
    length &= 0xff;
    uint64_t kept = start < bits ? low_ones(MIN(length, bits - start)) : 0;
    bool negative = is_signed && length && a >> MIN(start + length - 1, bits - 1) & 1;
    return (a >> (start & 63) & kept) | (negative ? ~kept : 0);
}

static inline uint64_t insert_field(uint64_t field, uint64_t into, uint32_t start,
                                    uint32_t length) {
    start &= 0xff;
    uint64_t kept = start < 64 ? low_ones(length & 0xff) << start : 0;
    return (into & ~kept) | (field << (start & 63) & kept);
}

static inline uint32_t permute_bytes(uint32_t a, uint32_t b, uint32_t choices) {
    uint32_t result = 0;
    for (int i = 0; i < 4; i++) {
        uint32_t choice = choices >> 4 * i;
        uint32_t byte = (choice & 4 ? b : a) >> 8 * (choice & 3) & 0xff;
        result |= (choice & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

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
#define BIT_FIELD_SIGNATURES(bits)                                                                      \
    {PTX_POPC, TYPE(B##bits), "u=t", popc_##bits},                                                 \
    {PTX_CLZ, TYPE(B##bits), "u=t", clz_##bits},                                                   \
    {PTX_BREV, TYPE(B##bits), "t=t", brev_##bits},                                                 \
    {PTX_BFE, TYPE(U##bits), "t=tuu", bfe_u##bits},                                                \
    {PTX_BFE, TYPE(S##bits), "t=tuu", bfe_s##bits},                                                \
    {PTX_BFI, TYPE(B##bits), "t=ttuu", bfi_##bits}
// clang-format on

LANEWISE(prmt, uint32_t, permute_bytes(a, b, c))
LANEWISE(shf_left_wrap, uint32_t, ((uint64_t)b << 32 | a) << (c & 31) >> 32)
LANEWISE(shf_left_clamp, uint32_t, ((uint64_t)b << 32 | a) << MIN(c, 32) >> 32)
LANEWISE(shf_right_wrap, uint32_t, ((uint64_t)b << 32 | a) >> (c & 31))
LANEWISE(shf_right_clamp, uint32_t, ((uint64_t)b << 32 | a) >> MIN(c, 32))

LANEWISE(enter_window, uint64_t, a | SIM_WINDOW)
LANEWISE(leave_window, uint64_t, a & ~SIM_WINDOW)

static bool pack(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint32_t bits = 8 * (uint32_t)ptx_type_bytes(op->source->type) / op->in_count;
    uint64_t whole[WARP_SIZE] = {0};
    uint64_t part[WARP_SIZE];
    for (uint32_t item = 0; item < op->in_count; item++) {
        read_wide(warp, op->in[item], part);
        EACH_LANE(i)
        whole[i] |= (part[i] & low_ones(bits)) << item * bits;
    }
    return keep_wide(warp, op->out[0], whole, lanes);
}

static bool unpack(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint32_t bits = 8 * (uint32_t)ptx_type_bytes(op->source->type) / op->out_count;
    uint64_t whole[WARP_SIZE];
    uint64_t part[WARP_SIZE];
    read_wide(warp, op->in[0], whole);
    for (uint32_t item = 0; item < op->out_count; item++) {
        EACH_LANE(i)
        part[i] = whole[i] >> item * bits;
        keep_wide(warp, op->out[item], part, lanes);
    }
    return true;
}

#define WINDOWS (PTX_MOD(SHARED) | PTX_MOD(LOCAL) | PTX_MOD(PARAM))

const SimSignature FOR_CODE(sim_integer_signatures)[] = {
    {.opcode = PTX_MOV,
     .types = INTS_OF(16) | INTS_OF(32) | TYPE(F32),
     .shape = "t=t",
     .step = mov_32},
    {.opcode = PTX_MOV, .types = INTS_OF(64) | TYPE(F64), .shape = "t=t", .step = mov_64},
    {.opcode = PTX_MOV, .types = INTS, .shape = "t=k", .step = pack},
    {.opcode = PTX_MOV, .types = INTS, .shape = "k=t", .step = unpack},
    SIGNLESS_SIGNATURES(32, INTS_OF(16) | INTS_OF(32)),
    SIGNLESS_SIGNATURES(64, INTS_OF(64)),
    SIGNED_SIGNATURES(u16, TYPE(U16) | TYPE(B16)),
    SIGNED_SIGNATURES(u32, TYPE(U32) | TYPE(B32)),
    SIGNED_SIGNATURES(u64, TYPE(U64) | TYPE(B64)),
    SIGNED_SIGNATURES(s16, TYPE(S16)),
    SIGNED_SIGNATURES(s32, TYPE(S32)),
    SIGNED_SIGNATURES(s64, TYPE(S64)),
    WIDENING_SIGNATURES(u16, TYPE(U16)),
    WIDENING_SIGNATURES(s16, TYPE(S16)),
    WIDENING_SIGNATURES(u32, TYPE(U32)),
    WIDENING_SIGNATURES(s32, TYPE(S32)),
    {.opcode = PTX_ABS, .types = TYPE(S16), .shape = "t=t", .step = abs_s16},
    {.opcode = PTX_ABS, .types = TYPE(S32), .shape = "t=t", .step = abs_s32},
    {.opcode = PTX_ABS, .types = TYPE(S64), .shape = "t=t", .step = abs_s64},
    BIT_FIELD_SIGNATURES(32),
    BIT_FIELD_SIGNATURES(64),
    {.opcode = PTX_PRMT, .types = TYPE(B32), .shape = "t=ttt", .step = prmt},
    {.opcode = PTX_SHF,
     .types = TYPE(B32),
     .shape = "t=ttu",
     .step = shf_left_wrap,
     .required = PTX_MOD(L) | PTX_MOD(WRAP)},
    {.opcode = PTX_SHF,
     .types = TYPE(B32),
     .shape = "t=ttu",
     .step = shf_left_clamp,
     .required = PTX_MOD(L) | PTX_MOD(CLAMP)},
    {.opcode = PTX_SHF,
     .types = TYPE(B32),
     .shape = "t=ttu",
     .step = shf_right_wrap,
     .required = PTX_MOD(R) | PTX_MOD(WRAP)},
    {.opcode = PTX_SHF,
     .types = TYPE(B32),
     .shape = "t=ttu",
     .step = shf_right_clamp,
     .required = PTX_MOD(R) | PTX_MOD(CLAMP)},
    {.opcode = PTX_CVTA,
     .types = TYPE(U64),
     .shape = "t=t",
     .step = mov_64,
     .required = PTX_MOD(GLOBAL),
     .optional = PTX_MOD(TO)},
    {.opcode = PTX_CVTA,
     .types = TYPE(U64),
     .shape = "t=t",
     .step = mov_64,
     .required = PTX_MOD(CONST),
     .optional = PTX_MOD(TO)},
    {.opcode = PTX_CVTA,
     .types = TYPE(U64),
     .shape = "t=t",
     .step = leave_window,
     .required = PTX_MOD(TO),
     .optional = WINDOWS},
    {.opcode = PTX_CVTA,
     .types = TYPE(U64),
     .shape = "t=t",
     .step = enter_window,
     .required = 0,
     .optional = WINDOWS},
    {0},
};
