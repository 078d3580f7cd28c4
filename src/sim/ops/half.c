// Arithmetic on halves and bfloat16s, one or two to a word. It is done in doubles, in such a way
// that the result is rounded only once.
#include "sim/ops/lanes.h"
#include "sim/small_floats.h"

// A number is chosen over a NaN, unless the instruction has .NaN. -0 is less than +0.
static double choose(const SimOp *op, double a, double b, bool wants_less) {
    if (isnan(a) || isnan(b))
        return op->source->modifiers & PTX_MOD(KEEPS_NAN) ? NAN : isnan(a) ? b : a;
    return (a < b || (a == b && signbit(a))) == wants_less ? a : b;
}

#define HALVES(name, expression)                                                                   \
    static uint32_t name##_one(const SimOp *op, uint32_t x, uint32_t y, uint32_t z) {              \
        PtxType type = op->source->type;                                                           \
        __attribute__((unused)) double a = small_float_value(type, x),                             \
                                       b = small_float_value(type, y),                             \
                                       c = small_float_value(type, z);                             \
        return small_float_bits(type, expression);                                                 \
    }                                                                                              \
    LANEWISE(name, uint32_t,                                                                       \
             name##_one(op, a, b, c) | (ptx_type_bytes(op->source->type) == 4                      \
                                            ? name##_one(op, a >> 16, b >> 16, c >> 16) << 16      \
                                            : 0))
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

#define ALL (TYPE(F16) | TYPE(F16X2) | TYPE(BF16) | TYPE(BF16X2))

const SimSignature FOR_CODE(sim_half_signatures)[] = {
    {.opcode = PTX_ADD,
     .types = ALL,
     .shape = "t=tt",
     .step = add_halves,
     .required = 0,
     .optional = PTX_MOD(RN)},
    {.opcode = PTX_SUB,
     .types = ALL,
     .shape = "t=tt",
     .step = sub_halves,
     .required = 0,
     .optional = PTX_MOD(RN)},
    {.opcode = PTX_MUL,
     .types = ALL,
     .shape = "t=tt",
     .step = mul_halves,
     .required = 0,
     .optional = PTX_MOD(RN)},
    {.opcode = PTX_FMA,
     .types = ALL,
     .shape = "t=ttt",
     .step = fma_halves,
     .required = PTX_MOD(RN)},
    {.opcode = PTX_NEG, .types = ALL, .shape = "t=t", .step = neg_halves},
    {.opcode = PTX_ABS, .types = ALL, .shape = "t=t", .step = abs_halves},
    {.opcode = PTX_MIN,
     .types = ALL,
     .shape = "t=tt",
     .step = min_halves,
     .required = 0,
     .optional = PTX_MOD(KEEPS_NAN)},
    {.opcode = PTX_MAX,
     .types = ALL,
     .shape = "t=tt",
     .step = max_halves,
     .required = 0,
     .optional = PTX_MOD(KEEPS_NAN)},
    {.opcode = PTX_EX2,
     .types = ALL,
     .shape = "t=t",
     .step = ex2_halves,
     .required = PTX_MOD(APPROX)},
    {.opcode = PTX_TANH,
     .types = ALL,
     .shape = "t=t",
     .step = tanh_halves,
     .required = PTX_MOD(APPROX)},
    {0},
};
