// Conversions between types. The commonest have their own loops, which come before the general ones
// in the table. A general one widens each lane to a 64-bit integer or a double, and narrows it from
// there, taking care that a float is rounded only once.
//
// A *step* is the function that carries out an instruction for a warp. It *keeps* its result by
// writing the active lanes to their register. `extend` cuts values to a type's width, and then
// extends them to 64 bits by that type's sign or with zeros.
#include "sim/ops/lanes.h"
#include "sim/small_floats.h"

#include <math.h>

// These round to a whole number: to the nearest, toward zero, down and up.
#define TO_WHOLE (PTX_MOD(RNI) | PTX_MOD(RZI) | PTX_MOD(RMI) | PTX_MOD(RPI))

// This defines a step that converts its input a, of type In, by an expression.
#define CONVERT(name, Out, In, expression) LANEWISE_MIXED(name, Out, In, In, In, expression)

// These two saturate, and NaN gives 0. They convert only values that fit, as C requires, and they
// join their tests with `&`, since a branch would keep the loop from being vectorised.
static inline int32_t truncate_to_s32(float a) {
    int32_t within = (int32_t)(((a > -0x1p31F) & (a < 0x1p31F)) ? a : 0);
    int32_t unless_large = a <= -0x1p31F ? INT32_MIN : within;
    return a >= 0x1p31F ? INT32_MAX : unless_large;
}

static inline uint32_t truncate_to_u32(float a) {
    uint32_t within = (uint32_t)(((a > 0) & (a < 0x1p32F)) ? a : 0);
    return a >= 0x1p32F ? UINT32_MAX : within;
}

// Rounds a float's bits to TF32, which lacks the lowest 13 of them. A tie goes away from zero.
static inline uint32_t round_to_tf32(uint32_t bits) {
    const uint32_t exponent = 0x7f800000;
    const uint32_t half_way = (TF32_DROPPED_BITS + 1) / 2;
    bool is_finite = (bits & exponent) != exponent;
    return (is_finite ? bits + half_way : bits) & ~TF32_DROPPED_BITS;
}

CONVERT(s64_from_s32, int64_t, int32_t, a)
CONVERT(u64_from_u32, uint64_t, uint32_t, a)
CONVERT(f32_from_s32, float, int32_t, a)
CONVERT(f32_from_u32, float, uint32_t, a)
CONVERT(s32_from_f32, int32_t, float, truncate_to_s32(a))
CONVERT(u32_from_f32, uint32_t, float, truncate_to_u32(a))
CONVERT(f16_from_f32, uint32_t, float, half_from_float(a))
CONVERT(f32_from_f16, float, uint32_t, half_to_float((uint16_t)a))
CONVERT(f32_from_bf16, uint32_t, uint32_t, a << 16)
CONVERT(tf32_from_f32, uint32_t, uint32_t, round_to_tf32(a))
CONVERT(f32_nearest, float, float, rintf(a))
CONVERT(f32_truncated, float, float, truncf(a))
CONVERT(f32_saturated, float, float, a > 0 ? MIN(a, 1) : 0)

// The least and the greatest value of an integer type, extended to 64 bits.
typedef struct {
    uint64_t least, most;
} IntegerRange;

static IntegerRange range_of(PtxType type) {
    uint64_t all_ones = ~(uint64_t)0 >> (64 - 8 * ptx_type_bytes(type));
    if (!ptx_type_is_signed(type))
        return (IntegerRange){.least = 0, .most = all_ones};
    return (IntegerRange){.least = ~(all_ones >> 1), .most = all_ones >> 1};
}

// Brings the active lanes' values, extended from the source type, into the result type's range.
static void saturate_integers(const PtxInstruction *source, uint64_t *values, SimLanes lanes) {
    IntegerRange range = range_of(source->type);
    FOR_LANES (i, lanes) {
        bool is_negative = ptx_type_is_signed(source->source_type) && (int64_t)values[i] < 0;
        if (is_negative)
            values[i] = (uint64_t)MAX((int64_t)values[i], (int64_t)range.least);
        else
            values[i] = MIN(values[i], range.most);
    }
}

static bool integer_from_integer(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint64_t values[WARP_SIZE];
    read_wide(warp, op->in[0], values);
    extend(values, op->source->source_type);
    if (op->source->modifiers & PTX_MOD(SAT))
        saturate_integers(op->source, values, lanes);
    extend(values, op->source->type);
    return keep_wide(warp, op->out[0], values, lanes);
}

// Turns a double's NaN into a quiet 16-bit one, which keeps its sign and the top of its payload.
static uint32_t narrow_nan(PtxType type, double nan) {
    uint64_t bits = (FloatBits){.wide = nan}.bits;
    uint32_t sign = bits >> 48 & HALF_SIGN;
    if (type == PTX_F16)
        return sign | 0x7e00 | (bits >> 42 & 0x1ff);
    return sign | 0x7fc0 | (bits >> 45 & 0x3f);
}

// Rounds doubles to the instruction's type, which is half or bfloat16, and keeps them.
static bool keep_halves(const SimOp *op, SimWarp *warp, const double *values, SimLanes lanes) {
    PtxType type = op->source->type;
    uint32_t result[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++) {
        bool keeps_payload = isnan(values[i]) && op->source->source_type == PTX_F64;
        result[i] = keeps_payload ? narrow_nan(type, values[i]) : small_float_bits(type, values[i]);
    }
    return keep(warp, op->out[0], result, 4, lanes);
}

static bool float_from_integer(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    bool is_signed = ptx_type_is_signed(op->source->source_type);
    uint64_t values[WARP_SIZE];
    read_wide(warp, op->in[0], values);
    extend(values, op->source->source_type);

    // A float is not made by way of a double, which would round twice.
    if (op->source->type == PTX_F32) {
        float result[WARP_SIZE];
        for (int i = 0; i < WARP_SIZE; i++)
            result[i] = is_signed ? (float)(int64_t)values[i] : (float)values[i];
        return keep(warp, op->out[0], result, 4, lanes);
    }

    // Each half of an integer is exact in a double, so only their sum is rounded.
    double result[WARP_SIZE];
    bool is_small = small_float_is_type(op->source->type);
    for (int i = 0; i < WARP_SIZE; i++) {
        double upper =
            0x1p32 * (is_signed ? (double)(int32_t)(values[i] >> 32) : (double)(values[i] >> 32));
        double lower = (uint32_t)values[i];
        result[i] = is_small ? small_float_sum(upper, lower) : upper + lower;
    }
    return is_small ? keep_halves(op, warp, result, lanes)
                    : keep(warp, op->out[0], result, 8, lanes);
}

// Reads an operation's input, which is a float of any width, as doubles.
static void read_doubles(const SimOp *op, const SimWarp *warp, double *restrict values) {
    PtxType type = op->source->source_type;
    const void *in = sim_slot(warp, op->in[0]);
    if (small_float_is_type(type)) {
        for (int i = 0; i < WARP_SIZE; i++)
            values[i] = small_float_value(type, sim_lane_value(warp, op->in[0], i));
    } else if (op->in[0].bytes == 8) {
        memcpy(values, in, sizeof(double[WARP_SIZE]));
    } else {
        for (int i = 0; i < WARP_SIZE; i++)
            values[i] = ((const float *)in)[i];
    }
}

static inline double round_to_whole(PtxModifiers how, double value) {
    if (how & PTX_MOD(RNI))
        return rint(value);
    if (how & PTX_MOD(RZI))
        return trunc(value);
    return how & PTX_MOD(RMI) ? floor(value) : ceil(value);
}

// Reads an operation's input as doubles, and rounds them to whole numbers if its instruction says
// so.
static void read_rounded(const SimOp *op, const SimWarp *warp, double *values) {
    PtxModifiers how = op->source->modifiers;
    read_doubles(op, warp, values);
    if (how & TO_WHOLE)
        for (int i = 0; i < WARP_SIZE; i++)
            values[i] = round_to_whole(how, values[i]);
}

// This saturates. NaN gives 0, or the top bit alone if either type has 64 bits.
static bool integer_from_float(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    PtxType type = op->source->type;
    int bits = 8 * ptx_type_bytes(type);
    bool is_long = bits == 64 || op->source->source_type == PTX_F64;
    uint64_t for_nan = is_long ? (uint64_t)1 << (bits - 1) : 0;

    IntegerRange range = range_of(type);
    double least = (double)(int64_t)range.least;
    double past_most = ldexp(1, ptx_type_is_signed(type) ? bits - 1 : bits);

    double values[WARP_SIZE];
    uint64_t result[WARP_SIZE];
    read_rounded(op, warp, values);
    for (int i = 0; i < WARP_SIZE; i++) {
        double a = values[i];
        if (isnan(a))
            result[i] = for_nan;
        else if (a >= past_most)
            result[i] = range.most;
        else if (a <= least)
            result[i] = range.least;
        else
            result[i] = a < 0 ? (uint64_t)(int64_t)a : (uint64_t)a;
    }
    extend(result, type);
    return keep_wide(warp, op->out[0], result, lanes);
}

static bool float_from_float(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    double values[WARP_SIZE];
    read_rounded(op, warp, values);
    if (op->source->modifiers & PTX_MOD(SAT)) {
        for (int i = 0; i < WARP_SIZE; i++)
            values[i] = values[i] > 0 ? MIN(values[i], 1) : 0;
    }

    if (small_float_is_type(op->source->type))
        return keep_halves(op, warp, values, lanes);
    if (op->source->type == PTX_F64)
        return keep(warp, op->out[0], values, 8, lanes);
    float result[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++)
        result[i] = (float)values[i];
    return keep(warp, op->out[0], result, 4, lanes);
}

#define SMALL (TYPE(F16) | TYPE(BF16))
#define FLOAT_OPTIONS (TO_WHOLE | PTX_MOD(RN) | PTX_MOD(SAT))

// This makes the row of a conversion to some types from some others.
#define CVT(to, from, shape, ...) SIGNATURE(CVT, to, shape, __VA_ARGS__, .source_types = (from))

// Each row gives the two sets of types, the shape of the operands, and the step. In a shape, the
// result comes before the `=`; t has the result's type and u has 32 bits, while T and S have the
// result's and the source's types in a register that may be wider. FOR_CODE adds the kind of CPU to
// a name, as this file is compiled once for each.
const SimSignature FOR_CODE(sim_convert_signatures)[] = {
    CVT(TYPE(S64), TYPE(S32), "t=u", s64_from_s32),
    CVT(TYPE(U64), TYPE(U32), "t=u", u64_from_u32),
    CVT(TYPE(F32), TYPE(S32), "t=u", f32_from_s32, .required = PTX_MOD(RN)),
    CVT(TYPE(F32), TYPE(U32), "t=u", f32_from_u32, .required = PTX_MOD(RN)),
    CVT(TYPE(S32), TYPE(F32), "t=u", s32_from_f32, .required = PTX_MOD(RZI)),
    CVT(TYPE(U32), TYPE(F32), "t=u", u32_from_f32, .required = PTX_MOD(RZI)),
    CVT(TYPE(F32), TYPE(F32), "t=t", f32_nearest, .required = PTX_MOD(RNI)),
    CVT(TYPE(F32), TYPE(F32), "t=t", f32_truncated, .required = PTX_MOD(RZI)),
    CVT(TYPE(F32), TYPE(F32), "t=t", f32_saturated, .required = PTX_MOD(SAT)),
    CVT(TYPE(F16), TYPE(F32), "t=u", f16_from_f32, .required = PTX_MOD(RN)),
    CVT(TYPE(F32), TYPE(F16), "t=u", f32_from_f16),
    CVT(TYPE(F32), TYPE(BF16), "t=u", f32_from_bf16),
    CVT(TYPE(TF32), TYPE(F32), "t=u", tf32_from_f32, .required = PTX_MOD(RNA)),
    CVT(INTS, INTS, "T=S", integer_from_integer, .optional = PTX_MOD(SAT)),
    CVT(FLOATS | SMALL, INTS, "t=S", float_from_integer, .required = PTX_MOD(RN)),
    CVT(INTS, TYPE(F32) | SMALL, "T=u", integer_from_float, .optional = TO_WHOLE),
    CVT(INTS, TYPE(F64), "T=S", integer_from_float, .optional = TO_WHOLE),
    CVT(FLOATS | SMALL, TYPE(F32) | SMALL, "t=u", float_from_float, .optional = FLOAT_OPTIONS),
    CVT(FLOATS | SMALL, TYPE(F64), "t=S", float_from_float, .optional = FLOAT_OPTIONS),
    {0},
};
