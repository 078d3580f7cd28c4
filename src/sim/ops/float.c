// Floating-point arithmetic, rounded to nearest. Each instruction is rounded
// separately, whereas ptxas may fuse a plain mul and add.
#include "sim/ops/lanes.h"

#include <tgmath.h>

// For min and max, a number is chosen over a NaN, and -0 is less than +0.
#define FLOAT_OPS(name, Type, Bits)                                                                \
    static inline bool below_##name(Type a, Type b) {                                              \
        Bits a_bits;                                                                               \
        memcpy(&a_bits, &a, sizeof a);                                                             \
        return (a < b) | ((a == b) & (a_bits < 0));                                                \
    }                                                                                              \
    LANEWISE(add_##name, Type, a + b)                                                              \
    LANEWISE(sub_##name, Type, a - b)                                                              \
    LANEWISE(mul_##name, Type, (a * b))                                                            \
    LANEWISE(div_##name, Type, a / b)                                                              \
    LANEWISE(rcp_##name, Type, 1 / a)                                                              \
    LANEWISE(sqrt_##name, Type, sqrt(a))                                                           \
    LANEWISE(neg_##name, Type, -a)                                                                 \
    LANEWISE(abs_##name, Type, fabs(a))                                                            \
    LANEWISE(copysign_##name, Type, copysign(b, a))                                                \
    LANEWISE(min_##name, Type, (below_##name(a, b) | (b != b)) ? a : b)                            \
    LANEWISE(max_##name, Type, (below_##name(b, a) | (b != b)) ? a : b)
FLOAT_OPS(f32, float, int32_t)
FLOAT_OPS(f64, double, int64_t)

LANEWISE(min_or_nan, float, (below_f32(a, b) | (a != a)) ? a : b)
LANEWISE(max_or_nan, float, (below_f32(b, a) | (a != a)) ? a : b)
LANEWISE(fma_f64, double, fma(a, b, c))

#if defined(__FMA__) || defined(__aarch64__)
LANEWISE(fma_f32, float, fma(a, b, c))
#else
LANEWISE(fma_f32_by_library, float, fma(a, b, c))

// This CPU has no fused multiply-add, and the library's is slow. A double holds the product
// exactly, so going through doubles rounds twice. That can be wrong only if the double is exactly
// half way between two floats, or is below the normal floats.
static bool fma_f32(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    typedef float Floats __attribute__((vector_size(16)));
    typedef double Doubles __attribute__((vector_size(32)));
    typedef uint32_t Words __attribute__((vector_size(16)));
    const Floats *a = sim_slot(warp, op->in[0]);
    const Floats *b = sim_slot(warp, op->in[1]);
    const Floats *c = sim_slot(warp, op->in[2]);
    // The lower word of a double shows the first case, and the upper word the second. A word is
    // doubtful if its masked bits are among the `counts` values from `firsts` on.
    enum { LEAST_NORMAL = 0x38100000 }; // the upper word of 2^-126
    const Words masks = {0x1fffffff, 0x7fffffff, 0x1fffffff, 0x7fffffff};
    const Words firsts = {0x10000000, 1, 0x10000000, 1};
    const Words counts = {1, LEAST_NORMAL - 1, 1, LEAST_NORMAL - 1};
    Words doubts = {0};
    Floats result[WARP_SIZE / 4];
    for (int i = 0; i < WARP_SIZE / 4; i++) {
        union {
            Doubles all;
            Words pairs[2];
        } sums = {.all = __builtin_convertvector(a[i], Doubles) *
                             __builtin_convertvector(b[i], Doubles) +
                         __builtin_convertvector(c[i], Doubles)};
        doubts |= (Words)((sums.pairs[0] & masks) - firsts < counts) |
                  (Words)((sums.pairs[1] & masks) - firsts < counts);
        result[i] = __builtin_convertvector(sums.all, Floats);
    }
    bool is_doubtful = doubts[0] | doubts[1] | doubts[2] | doubts[3];
    return is_doubtful ? fma_f32_by_library(op, warp, lanes)
                       : keep(warp, op->out[0], result, sizeof(float), lanes);
}
#endif

// clang-format off
#define FLOAT_SIGNATURES(name, type)                                                                    \
    {PTX_ADD, type, "t=tt", add_##name, 0, PTX_MOD(RN)},                                           \
    {PTX_SUB, type, "t=tt", sub_##name, 0, PTX_MOD(RN)},                                           \
    {PTX_MUL, type, "t=tt", mul_##name, 0, PTX_MOD(RN)},                                           \
    {PTX_FMA, type, "t=ttt", fma_##name, PTX_MOD(RN)},                                             \
    {PTX_MAD, type, "t=ttt", fma_##name, PTX_MOD(RN)},                                             \
    {PTX_DIV, type, "t=tt", div_##name, PTX_MOD(RN)},                                              \
    {PTX_RCP, type, "t=t", rcp_##name, PTX_MOD(RN)},                                               \
    {PTX_SQRT, type, "t=t", sqrt_##name, PTX_MOD(RN)},                                             \
    {PTX_NEG, type, "t=t", neg_##name},                                                            \
    {PTX_ABS, type, "t=t", abs_##name},                                                            \
    {PTX_COPYSIGN, type, "t=tt", copysign_##name},                                                 \
    {PTX_MIN, type, "t=tt", min_##name},                                                           \
    {PTX_MAX, type, "t=tt", max_##name}
// clang-format on

const SimSignature FOR_CODE(sim_float_signatures)[] = {
    FLOAT_SIGNATURES(f32, TYPE(F32)),
    FLOAT_SIGNATURES(f64, TYPE(F64)),
    {.opcode = PTX_MIN,
     .types = TYPE(F32),
     .shape = "t=tt",
     .step = min_or_nan,
     .required = PTX_MOD(KEEPS_NAN)},
    {.opcode = PTX_MAX,
     .types = TYPE(F32),
     .shape = "t=tt",
     .step = max_or_nan,
     .required = PTX_MOD(KEEPS_NAN)},
    {0},
};
