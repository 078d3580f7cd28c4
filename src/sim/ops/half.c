// Arithmetic on halves and bfloat16s, one or two to a word. It is done in doubles, in such a way
// that the result is rounded only once: small_float_sum rounds an inexact sum to odd, which a
// second rounding cannot spoil.
#include "sim/ops/lanes.h"
#include "sim/small_floats.h"

// Returns the lesser or the greater of two values. A number is chosen over a NaN, unless the
// instruction has .NaN. -0 is less than +0.
static double choose(const SimOp *op, double a, double b, bool wants_less) {
    if ((isnan(a) || isnan(b)) && op->source->modifiers & PTX_MOD(KEEPS_NAN))
        return NAN;
    if (isnan(a) || isnan(b))
        return isnan(a) ? b : a;

    bool is_less = a < b || (a == b && signbit(a));
    return is_less == wants_less ? a : b;
}

// This defines a *step*, the function that carries out an instruction for a warp. Each lane's
// result is an expression in the doubles a, b and c. It works on the lower 16 bits of each word,
// and for a pair also on the upper ones.
#define HALVES(name, expression)                                                                   \
    static uint32_t name##_item(const SimOp *op, uint32_t x, uint32_t y, uint32_t z) {             \
        PtxType type = op->source->type;                                                           \
        double a = small_float_value(type, x);                                                     \
        __attribute__((unused)) double b = small_float_value(type, y);                             \
        __attribute__((unused)) double c = small_float_value(type, z);                             \
        return small_float_bits(type, expression);                                                 \
    }                                                                                              \
    static inline uint32_t name##_word(const SimOp *op, uint32_t x, uint32_t y, uint32_t z) {      \
        uint32_t lower = name##_item(op, x, y, z);                                                 \
        if (ptx_type_item(op->source->type) == op->source->type)                                   \
            return lower;                                                                          \
        return lower | name##_item(op, x >> 16, y >> 16, z >> 16) << 16;                           \
    }                                                                                              \
    LANEWISE(name, uint32_t, name##_word(op, a, b, c))
HALVES(add_halves, small_float_sum(a, b))
HALVES(sub_halves, small_float_sum(a, -b))
HALVES(mul_halves, (a * b))
HALVES(fma_halves, small_float_sum((a * b), c))
HALVES(neg_halves, -a)
HALVES(abs_halves, fabs(a))
HALVES(min_halves, choose(op, a, b, true))
HALVES(max_halves, choose(op, a, b, false))
HALVES(ex2_halves, exp2(a))
HALVES(tanh_halves, tanh(a))

// Each row gives an opcode, its types, the shape of its operands, and its step. The shape "t=tt" is
// a result and two inputs of the instruction's type. FOR_CODE adds the kind of CPU to a name, as
// this file is compiled once for each.
const SimSignature FOR_CODE(sim_half_signatures)[] = {
    SIGNATURE(ADD, SMALL_FLOATS, "t=tt", add_halves, .optional = PTX_MOD(RN)),
    SIGNATURE(SUB, SMALL_FLOATS, "t=tt", sub_halves, .optional = PTX_MOD(RN)),
    SIGNATURE(MUL, SMALL_FLOATS, "t=tt", mul_halves, .optional = PTX_MOD(RN)),
    SIGNATURE(FMA, SMALL_FLOATS, "t=ttt", fma_halves, .required = PTX_MOD(RN)),
    SIGNATURE(NEG, SMALL_FLOATS, "t=t", neg_halves),
    SIGNATURE(ABS, SMALL_FLOATS, "t=t", abs_halves),
    SIGNATURE(MIN, SMALL_FLOATS, "t=tt", min_halves, .optional = PTX_MOD(KEEPS_NAN)),
    SIGNATURE(MAX, SMALL_FLOATS, "t=tt", max_halves, .optional = PTX_MOD(KEEPS_NAN)),
    SIGNATURE(EX2, SMALL_FLOATS, "t=t", ex2_halves, .required = PTX_MOD(APPROX)),
    SIGNATURE(TANH, SMALL_FLOATS, "t=t", tanh_halves, .required = PTX_MOD(APPROX)),
    {0},
};
