// Floating-point arithmetic, in the CPU's current rounding mode. Each instruction is rounded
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
    LANEWISE(fma_##name, Type, fma(a, b, c))                                                       \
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
    {0},
};
