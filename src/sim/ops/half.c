// Arithmetic on halves, one or two to a word. It is done in doubles, which are precise enough that
// the result is rounded only once.
#include "base/half.h"
#include "sim/ops/lanes.h"

static double half_at(uint32_t word, int shift) {
    return half_to_float((uint16_t)(word >> shift));
}

#define HALVES(name, expression)                                                                   \
    static inline uint32_t name##_one(double a, double b, double c) {                              \
        (void)b, (void)c;                                                                          \
        return half_from_float(expression);                                                        \
    }                                                                                              \
    LANEWISE(name, uint32_t,                                                                       \
             name##_one(half_at(a, 0), half_at(b, 0), half_at(c, 0)) |                             \
                 name##_one(half_at(a, 16), half_at(b, 16), half_at(c, 16)) << 16)
HALVES(add_f16, a + b)
HALVES(sub_f16, a - b)
HALVES(mul_f16, (a * b))
HALVES(fma_f16, (a * b + c))
HALVES(neg_f16, -a)
HALVES(abs_f16, fabs(a))
HALVES(ex2_f16, exp2(a))
HALVES(tanh_f16, tanh(a))

#define BOTH (TYPE(F16) | TYPE(F16X2))

const SimSignature FOR_CODE(sim_half_signatures)[] = {
    {PTX_ADD, BOTH, "t=tt", add_f16, 0, PTX_MOD(RN)},
    {PTX_SUB, BOTH, "t=tt", sub_f16, 0, PTX_MOD(RN)},
    {PTX_MUL, BOTH, "t=tt", mul_f16, 0, PTX_MOD(RN)},
    {PTX_FMA, BOTH, "t=ttt", fma_f16, PTX_MOD(RN)},
    {PTX_NEG, BOTH, "t=t", neg_f16},
    {PTX_ABS, BOTH, "t=t", abs_f16},
    {PTX_EX2, BOTH, "t=t", ex2_f16, PTX_MOD(APPROX)},
    {PTX_TANH, BOTH, "t=t", tanh_f16, PTX_MOD(APPROX)},
    {0},
};
