// Floating-point arithmetic, rounded to nearest. Each instruction is rounded separately, whereas
// ptxas may fuse a plain mul and add. Other roundings are made from these steps, in sim/rounding.c.
//
// LANEWISE(name, type, expression) defines a *step*, the function that carries out an instruction
// for a warp. It computes the expression in each lane, whose inputs are a, b and c. A SIGNATURE
// gives the step for an opcode, some types and a *shape* of operands: "t=tt" is a result and two
// inputs of the instruction's type.
#include "sim/ops/lanes.h"

#include <tgmath.h>

// This defines the steps for one type of float. `Bits` is the signed integer of the same size.
//
// For min and max, a number is chosen over a NaN, and -0 is less than +0. `x != x` is true only of
// a NaN. Tests are joined with `|` and `&`, since a branch would keep the loop from being
// vectorised.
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

// The CPU's vectors hold four floats or words. They are written out, because the compiler would not
// find this code by itself.
typedef float FourFloats __attribute__((vector_size(16)));
typedef double FourDoubles __attribute__((vector_size(32)));
typedef uint32_t FourWords __attribute__((vector_size(16)));

// Looks at two doubles, given as their four words, and returns all ones in some word if rounding
// either to a float is doubtful. A double's lower word shows whether it is exactly half way between
// two floats, and its upper word whether it is below the normal floats.
static inline FourWords find_doubts(FourWords words) {
    enum { DROPPED_BITS = 0x1fffffff, HALF_WAY = 0x10000000 };
    enum { MAGNITUDE = 0x7fffffff, LEAST_NORMAL = 0x38100000 }; // that is the upper word of 2^-126

    // A word is doubtful if its masked bits are among the `counts` values from `firsts` on.
    const FourWords masks = {DROPPED_BITS, MAGNITUDE, DROPPED_BITS, MAGNITUDE};
    const FourWords firsts = {HALF_WAY, 1, HALF_WAY, 1};
    const FourWords counts = {1, LEAST_NORMAL - 1, 1, LEAST_NORMAL - 1};
    return (FourWords)((words & masks) - firsts < counts);
}

// This CPU has no fused multiply-add, and the library's is slow. A double holds the product
// exactly, so this computes the sum in doubles. That rounds twice, which can be wrong in a few
// doubtful cases, and then the library does the work after all.
static bool fma_f32(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const FourFloats *a = sim_slot(warp, op->in[0]);
    const FourFloats *b = sim_slot(warp, op->in[1]);
    const FourFloats *c = sim_slot(warp, op->in[2]);
    FourWords doubts = {0};
    FourFloats result[WARP_SIZE / 4];
    for (int i = 0; i < WARP_SIZE / 4; i++) {
        union {
            FourDoubles all;
            FourWords pairs[2];
        } sums = {.all = __builtin_convertvector(a[i], FourDoubles) *
                             __builtin_convertvector(b[i], FourDoubles) +
                         __builtin_convertvector(c[i], FourDoubles)};
        doubts |= find_doubts(sums.pairs[0]) | find_doubts(sums.pairs[1]);
        result[i] = __builtin_convertvector(sums.all, FourFloats);
    }

    if (doubts[0] | doubts[1] | doubts[2] | doubts[3])
        return fma_f32_by_library(op, warp, lanes);
    return keep(warp, op->out[0], result, sizeof(float), lanes);
}
#endif

// clang-format off
#define FLOAT_SIGNATURES(name, type)                                                               \
    SIGNATURE(ADD, type, "t=tt", add_##name, .optional = PTX_MOD(RN)),                             \
    SIGNATURE(SUB, type, "t=tt", sub_##name, .optional = PTX_MOD(RN)),                             \
    SIGNATURE(MUL, type, "t=tt", mul_##name, .optional = PTX_MOD(RN)),                             \
    SIGNATURE(FMA, type, "t=ttt", fma_##name, .required = PTX_MOD(RN)),                            \
    SIGNATURE(MAD, type, "t=ttt", fma_##name, .required = PTX_MOD(RN)),                            \
    SIGNATURE(DIV, type, "t=tt", div_##name, .required = PTX_MOD(RN)),                             \
    SIGNATURE(RCP, type, "t=t", rcp_##name, .required = PTX_MOD(RN)),                              \
    SIGNATURE(SQRT, type, "t=t", sqrt_##name, .required = PTX_MOD(RN)),                            \
    SIGNATURE(NEG, type, "t=t", neg_##name),                                                       \
    SIGNATURE(ABS, type, "t=t", abs_##name),                                                       \
    SIGNATURE(COPYSIGN, type, "t=tt", copysign_##name),                                            \
    SIGNATURE(MIN, type, "t=tt", min_##name),                                                      \
    SIGNATURE(MAX, type, "t=tt", max_##name)
// clang-format on

// FOR_CODE adds the kind of CPU to a name, as this file is compiled once for each.
const SimSignature FOR_CODE(sim_float_signatures)[] = {
    FLOAT_SIGNATURES(f32, TYPE(F32)),
    FLOAT_SIGNATURES(f64, TYPE(F64)),
    SIGNATURE(MIN, TYPE(F32), "t=tt", min_or_nan, .required = PTX_MOD(KEEPS_NAN)),
    SIGNATURE(MAX, TYPE(F32), "t=tt", max_or_nan, .required = PTX_MOD(KEEPS_NAN)),
    {0},
};
