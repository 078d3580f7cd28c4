// Conversions between types. The commonest have their own loops, which come before the general ones
// in the table.
#include "sim/ops/lanes.h"
#include "sim/small_floats.h"

#include <math.h>

#define CONVERT(name, Out, In, expression) LANEWISE_MIXED(name, Out, In, In, In, expression)

// A conversion from float to integer saturates, and NaN gives 0.
static inline int32_t truncate_to_s32(float a) {
    int32_t within = (int32_t)(((a > -0x1p31F) & (a < 0x1p31F)) ? a : 0);
    return a >= 0x1p31F ? INT32_MAX : a <= -0x1p31F ? INT32_MIN : within;
}

static inline uint32_t truncate_to_u32(float a) {
    uint32_t within = (uint32_t)(((a > 0) & (a < 0x1p32F)) ? a : 0);
    return a >= 0x1p32F ? UINT32_MAX : within;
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
CONVERT(tf32_from_f32, uint32_t, uint32_t,
        ((a & 0x7f800000) == 0x7f800000 ? a : a + 0x1000) & ~0x1fffU)
CONVERT(f32_nearest, float, float, rintf(a))
CONVERT(f32_truncated, float, float, truncf(a))
CONVERT(f32_saturated, float, float, a > 0 ? MIN(a, 1) : 0)

static bool integer_from_integer(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint64_t values[WARP_SIZE];
    read_wide(warp, op->in[0], values);
    extend(values, op->source->source_type);
    bool is_signed = ptx_type_is_signed(op->source->type);
    uint64_t most = ~(uint64_t)0 >> (64 - 8 * ptx_type_bytes(op->source->type) + is_signed);
    FOR_LANES (i, op->source->modifiers & PTX_MOD(SAT) ? lanes : 0) {
        bool is_negative = ptx_type_is_signed(op->source->source_type) && (int64_t)values[i] < 0;
        values[i] = !is_negative ? MIN(values[i], most) : is_signed ? MAX(values[i], ~most) : 0;
    }
    extend(values, op->source->type);
    return keep_wide(warp, op->out[0], values, lanes);
}

static bool keep_halves(const SimOp *op, SimWarp *warp, const double *values, SimLanes lanes) {
    uint32_t result[WARP_SIZE];
    EACH_LANE(i)
    {
        uint64_t bits; // a double's NaN keeps its sign and the top bits of its payload
        memcpy(&bits, &values[i], sizeof bits);
        result[i] = isnan(values[i]) && op->source->source_type == PTX_F64
                        ? (uint32_t)((bits >> 48 & HALF_SIGN) |
                                     (op->source->type == PTX_F16 ? 0x7e00 | (bits >> 42 & 0x1ff)
                                                                  : 0x7fc0 | (bits >> 45 & 0x3f)))
                        : small_float_bits(op->source->type, values[i]);
    }
    return keep(warp, op->out[0], result, 4, lanes);
}

static bool float_from_integer(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    bool is_signed = ptx_type_is_signed(op->source->source_type);
    uint64_t values[WARP_SIZE];
    read_wide(warp, op->in[0], values);
    extend(values, op->source->source_type);
    if (op->source->type == PTX_F32) { // not by way of a double, which would round twice
        float result[WARP_SIZE];
        EACH_LANE(i)
        result[i] = is_signed ? (float)(int64_t)values[i] : (float)values[i];
        return keep(warp, op->out[0], result, 4, lanes);
    }
    double result[WARP_SIZE];
    bool is_small = small_float_is_one(op->source->type);
    EACH_LANE(i)
    {
        double upper =
            0x1p32 * (is_signed ? (double)(int32_t)(values[i] >> 32) : (double)(values[i] >> 32));
        double lower = (uint32_t)values[i];
        result[i] = is_small ? small_float_sum(upper, lower) : upper + lower;
    }
    return is_small ? keep_halves(op, warp, result, lanes)
                    : keep(warp, op->out[0], result, 8, lanes);
}

static void read_rounded(const SimOp *op, const SimWarp *warp, double *values) {
    PtxModifiers how = op->source->modifiers;
    const void *in = sim_slot(warp, op->in[0]);
    EACH_LANE(i)
    {
        double a =
            small_float_is_one(op->source->source_type)
                ? small_float_value(op->source->source_type, sim_lane_value(warp, op->in[0], i))
            : op->in[0].bytes == 8 ? ((const double *)in)[i]
                                   : ((const float *)in)[i];
        values[i] = how & PTX_MOD(RNI)   ? rint(a)
                    : how & PTX_MOD(RZI) ? trunc(a)
                    : how & PTX_MOD(RMI) ? floor(a)
                    : how & PTX_MOD(RPI) ? ceil(a)
                                         : a;
    }
}

static bool integer_from_float(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    PtxType type = op->source->type;
    bool is_signed = ptx_type_is_signed(type);
    int bits = 8 * ptx_type_bytes(type);
    uint64_t most = ~(uint64_t)0 >> (64 - bits + is_signed);
    uint64_t least = is_signed ? ~most : 0;
    // NaN gives 0, or the top bit alone if either type has 64 bits.
    bool is_long = bits == 64 || op->source->source_type == PTX_F64;
    uint64_t for_nan = is_long ? (uint64_t)1 << (bits - 1) : 0;
    uint64_t result[WARP_SIZE];
    double values[WARP_SIZE];
    double end = ldexp(1, bits - is_signed);
    read_rounded(op, warp, values);
    EACH_LANE(i)
    {
        double a = values[i];
        result[i] = isnan(a)                      ? for_nan
                    : a >= end                    ? most
                    : a <= (is_signed ? -end : 0) ? least
                    : a < 0                       ? (uint64_t)(int64_t)a
                                                  : (uint64_t)a;
    }
    extend(result, type);
    return keep_wide(warp, op->out[0], result, lanes);
}

static bool float_from_float(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    double values[WARP_SIZE];
    read_rounded(op, warp, values);
    if (op->source->modifiers & PTX_MOD(SAT)) {
        EACH_LANE(i)
        values[i] = values[i] > 0 ? MIN(values[i], 1) : 0;
    }
    if (small_float_is_one(op->source->type))
        return keep_halves(op, warp, values, lanes);
    if (op->source->type == PTX_F64)
        return keep(warp, op->out[0], values, 8, lanes);
    float result[WARP_SIZE];
    EACH_LANE(i)
    result[i] = (float)values[i];
    return keep(warp, op->out[0], result, 4, lanes);
}

#define SMALL (TYPE(F16) | TYPE(BF16))
#define TO_WHOLE (PTX_MOD(RNI) | PTX_MOD(RZI) | PTX_MOD(RMI) | PTX_MOD(RPI))
#define FLOAT_OPTIONS (TO_WHOLE | PTX_MOD(RN) | PTX_MOD(SAT))

const SimSignature FOR_CODE(sim_convert_signatures)[] = {
    {.opcode = PTX_CVT,
     .types = TYPE(S64),
     .shape = "t=u",
     .step = s64_from_s32,
     .source_types = TYPE(S32)},
    {.opcode = PTX_CVT,
     .types = TYPE(U64),
     .shape = "t=u",
     .step = u64_from_u32,
     .source_types = TYPE(U32)},
    {.opcode = PTX_CVT,
     .types = TYPE(F32),
     .shape = "t=u",
     .step = f32_from_s32,
     .required = PTX_MOD(RN),
     .source_types = TYPE(S32)},
    {.opcode = PTX_CVT,
     .types = TYPE(F32),
     .shape = "t=u",
     .step = f32_from_u32,
     .required = PTX_MOD(RN),
     .source_types = TYPE(U32)},
    {.opcode = PTX_CVT,
     .types = TYPE(S32),
     .shape = "t=u",
     .step = s32_from_f32,
     .required = PTX_MOD(RZI),
     .source_types = TYPE(F32)},
    {.opcode = PTX_CVT,
     .types = TYPE(U32),
     .shape = "t=u",
     .step = u32_from_f32,
     .required = PTX_MOD(RZI),
     .source_types = TYPE(F32)},
    {.opcode = PTX_CVT,
     .types = TYPE(F32),
     .shape = "t=t",
     .step = f32_nearest,
     .required = PTX_MOD(RNI),
     .source_types = TYPE(F32)},
    {
        .opcode = PTX_CVT,
        .types = TYPE(F32),
        .shape = "t=t",
        .step = f32_truncated,
        .required = PTX_MOD(RZI),
        .source_types = TYPE(F32),
    },
    {
        .opcode = PTX_CVT,
        .types = TYPE(F32),
        .shape = "t=t",
        .step = f32_saturated,
        .required = PTX_MOD(SAT),
        .source_types = TYPE(F32),
    },
    {.opcode = PTX_CVT,
     .types = TYPE(F16),
     .shape = "t=u",
     .step = f16_from_f32,
     .required = PTX_MOD(RN),
     .source_types = TYPE(F32)},
    {.opcode = PTX_CVT,
     .types = TYPE(F32),
     .shape = "t=u",
     .step = f32_from_f16,
     .source_types = TYPE(F16)},
    {.opcode = PTX_CVT,
     .types = TYPE(F32),
     .shape = "t=u",
     .step = f32_from_bf16,
     .source_types = TYPE(BF16)},
    {
        .opcode = PTX_CVT,
        .types = TYPE(TF32),
        .shape = "t=u",
        .step = tf32_from_f32,
        .required = PTX_MOD(RNA),
        .source_types = TYPE(F32),
    },
    {
        .opcode = PTX_CVT,
        .types = INTS,
        .shape = "T=S",
        .step = integer_from_integer,
        .required = 0,
        .optional = PTX_MOD(SAT),
        .source_types = INTS,
    },
    {
        .opcode = PTX_CVT,
        .types = FLOATS | SMALL,
        .shape = "t=S",
        .step = float_from_integer,
        .required = PTX_MOD(RN),
        .source_types = INTS,
    },
    {
        .opcode = PTX_CVT,
        .types = INTS,
        .shape = "T=u",
        .step = integer_from_float,
        .required = 0,
        .optional = TO_WHOLE,
        .source_types = TYPE(F32) | SMALL,
    },
    {
        .opcode = PTX_CVT,
        .types = INTS,
        .shape = "T=S",
        .step = integer_from_float,
        .required = 0,
        .optional = TO_WHOLE,
        .source_types = TYPE(F64),
    },
    {
        .opcode = PTX_CVT,
        .types = FLOATS | SMALL,
        .shape = "t=u",
        .step = float_from_float,
        .required = 0,
        .optional = FLOAT_OPTIONS,
        .source_types = TYPE(F32) | SMALL,
    },
    {
        .opcode = PTX_CVT,
        .types = FLOATS | SMALL,
        .shape = "t=S",
        .step = float_from_float,
        .required = 0,
        .optional = FLOAT_OPTIONS,
        .source_types = TYPE(F64),
    },
    {0},
};
